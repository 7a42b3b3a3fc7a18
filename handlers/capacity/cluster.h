/* Reading a cluster's container instances, as instance_digest gives them. */
#pragma once

#include "handler.h"

/* The filter, in ECS's cluster query language, may be "". */
CHECKED struct reply cluster_instances(struct request *req, const char *cluster, const char *filter);
/* Those that the service's tasks of that definition may be placed on, with "hosts" set where that matters. */
CHECKED struct reply cluster_candidates(struct request *req, const cJSON *service_reference,
                                        const cJSON *service, const cJSON *task_definition,
                                        const cJSON *strategy);
/* Whether the release runs on instances that nothing adds to by itself. */
CHECKED const struct error *cluster_is_fixed(struct request *req, const cJSON *service, const cJSON *strategy,
                                             bool *is_fixed);
