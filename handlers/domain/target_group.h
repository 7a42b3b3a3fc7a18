/* One target group. A reference to one is its name or its ARN. */
#pragma once

#include "handler.h"

/* NULL when there is none. */
CHECKED struct reply target_group_describe(struct request *req, const char *reference);
/* The descriptions of the targets that are registered. A draining one is not. */
CHECKED struct reply target_group_targets(struct request *req, const char *arn);
/* "10.0.0.1:80 is unhealthy (Health checks failed)", from one of those. */
const char *target_health_summary(const cJSON *description);
