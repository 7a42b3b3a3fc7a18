/* One target group and its targets. A reference to one is its name or its ARN. */
#pragma once

#include "aws.h"

/* NULL when there is none. */
CHECKED struct reply target_group_describe(struct aws *aws, const char *reference);
/* One name that is missing fails the call for all, with TargetGroupNotFound. */
CHECKED struct reply target_groups_describe(struct aws *aws, const cJSON *names);
/* Whether it keeps each client with one target, as JSON's true or false. */
CHECKED struct reply target_group_stickiness(struct aws *aws, const char *arn);

/* The descriptions of the targets that are registered. A draining one is not. */
CHECKED struct reply target_group_targets(struct aws *aws, const char *arn);
/* "10.0.0.1:80 is unhealthy (Health checks failed)", from one of those. */
const char *target_health_summary(const cJSON *description);

/* Both take a set of targets as targets.h makes them. A target that no longer exists is deregistered. */
CHECKED const struct error *target_group_register(struct aws *aws, const char *arn, const cJSON *targets);
CHECKED const struct error *target_group_deregister(struct aws *aws, const char *arn, const cJSON *targets);
