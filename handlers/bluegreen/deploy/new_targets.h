/* CodeDeploy moves traffic whether or not the new targets pass their health checks. These judge them after
 * it. */
#pragma once

#include "bluegreen/deploy/context.h"

/* In each of these, `targets` are the new group's, from target_group_targets. */
long count_targets(const cJSON *targets, const char *state);
bool new_targets_are_healthy(const struct watch_state *watch, const cJSON *targets);
/* For targets that are not healthy yet: an error once the traffic has to go back. */
CHECKED const struct error *check_new_targets(struct deploy *deploy, const cJSON *targets);
