/* Finding the deployment groups of services, of which ECS knows nothing. */
#pragma once

#include "step.h"

/* The groups of the described services, read in batches. With "" every application is searched. */
CHECKED struct reply groups_search(struct run *run, const cJSON *services, const char *application);
/* Of those groups, the service's; or NULL. */
const cJSON *group_among(const cJSON *groups, const cJSON *service);
/* For one of those groups: the deployment under way or the last one, and in place of a rollback, what it took
 * back. */
const cJSON *group_latest_deployment(const cJSON *group);
