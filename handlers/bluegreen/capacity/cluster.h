/* Where in a cluster a service's tasks can go. */
#pragma once

#include "services/ecs.h"

/* The instances that tasks of that definition may be placed on, with "hosts" set on those that run one now.
 */
CHECKED struct reply cluster_candidates(struct aws *aws, struct service_ref service_ref, const cJSON *service,
                                        const cJSON *task_definition, const cJSON *strategy);
/* Finds out whether the tasks run on instances that nothing adds to by itself. */
CHECKED const struct error *cluster_is_fixed(struct aws *aws, const cJSON *service, const cJSON *strategy,
                                             bool *is_fixed);
