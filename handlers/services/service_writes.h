/* Making, changing and deleting an ECS service. */
#pragma once

#include "services/ecs.h"

/* The provider may write to ECS only with its parameter TaskRoleArns. A denial of this call says so. */
CHECKED struct reply ecs_write(struct aws *aws, const char *operation, const cJSON *input);

/* With its tags. Unlike service_describe, it also gives one that is DRAINING after its deletion. */
CHECKED struct reply service_describe_in_full(struct aws *aws, struct service_ref service);
CHECKED const struct error *service_update(struct aws *aws, struct service_ref service, const cJSON *changes);
/* Stops its tasks too. One that is gone already is no error. */
CHECKED const struct error *service_delete(struct aws *aws, struct service_ref service);
/* The same, for a person to run. */
const char *service_deletion_command(struct service_ref service);

/* The name is "" for any other text. `cluster` is for an ARN of the old form, which has none. */
struct service_ref service_in_arn(const char *arn, const char *cluster);
