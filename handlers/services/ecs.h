/* An ECS service, its tasks and their definitions. */
#pragma once

#include "aws.h"

/* Names a service. Either member may be "", and then no service is found. */
struct service_ref {
    const char *cluster;
    const char *name;
};

/* "cluster/name". */
const char *service_title(struct service_ref service);
bool same_service(struct service_ref one, struct service_ref other);

/* NULL when it is missing or not active. */
CHECKED struct reply service_describe(struct aws *aws, struct service_ref service);

/* A service that has had the ECS controller reports deployments in their place, with fewer members. */
const cJSON *service_task_sets(const cJSON *service);
const cJSON *service_primary(const cJSON *service);
/* The ARN of the target group that a task set's tasks are registered in, or "". */
const char *task_set_target_group(const cJSON *task_set);
/* That of the primary task set, which the service's own settings may not follow. */
const char *service_target_group(const cJSON *service);

/* The ARNs of the service's tasks whose desired status is RUNNING, or STOPPED. */
CHECKED struct reply service_task_arns(struct aws *aws, struct service_ref service,
                                       const char *desired_status);
/* Only the members that say where and since when a task ran, and why it stopped are kept. */
CHECKED struct reply tasks_describe(struct aws *aws, const char *cluster, const cJSON *task_arns);

/* An error code of our own, since ECS has none for this. */
#define TASK_DEFINITION_NOT_FOUND "TaskDefinitionNotFound"
/* The whole reply. `include` is the call's member of that name, or NULL. */
CHECKED struct reply task_definition_describe_with(struct aws *aws, const char *task_definition,
                                                   const cJSON *include);
CHECKED struct reply task_definition_describe(struct aws *aws, const char *task_definition);
/* "family:revision", from that or from an ARN. */
const char *task_definition_name(const char *reference);
/* The port that a mapping takes on its instance; 0 when each task gets a port or an address of its own. */
long mapping_host_port(const cJSON *mapping, const char *network_mode);
