/* The EC2 instances of an ECS cluster, and the capacity providers that they come from. */
#pragma once

#include "aws.h"

/* Each as instance_digest gives it. The filter, in ECS's cluster query language, may be "". */
CHECKED struct reply container_instances_list(struct aws *aws, const char *cluster, const char *filter);
/*
 * The few facts that are needed of an instance, so that thousands fit in memory: its `arn`, EC2 `id`,
 * `status`, capacity `provider`, `connected`, `registeredAt`, number of `tasks`, and its `free` and `whole`
 * resources.
 */
cJSON *instance_digest(const cJSON *described);
bool instance_takes_tasks(const cJSON *instance);

/* The tasks on it whose desired status is RUNNING, or STOPPED. */
CHECKED struct reply instance_tasks(struct aws *aws, const char *cluster, const cJSON *instance,
                                    const char *desired_status);
/* The status is ACTIVE or DRAINING. */
CHECKED const struct error *instance_set_status(struct aws *aws, const char *cluster, const cJSON *instance,
                                                const char *status);

CHECKED struct reply capacity_providers_describe(struct aws *aws, const cJSON *names);
