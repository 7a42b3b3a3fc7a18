/* Whether a deployment can work, asked before it is made: the pre-flight checks, the time, and room. */
#pragma once

#include "bluegreen/deploy/context.h"

/* Phases. */
CHECKED struct progress run_checks(void *subject);
CHECKED struct progress secure_capacity(void *subject);

/* The same checks as run_checks, while the owner's earlier deployment still holds the group. */
CHECKED const struct error *check_before_superseding(struct deploy *deploy, bool traffic_is_settled);
