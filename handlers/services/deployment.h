/* A CodeDeploy deployment: reading it, and what its members say about where it stands. */
#pragma once

#include "services/deployment_group.h"

/* NULL when there is no such deployment. */
CHECKED struct reply deployment_describe(struct aws *aws, const char *id);
CHECKED struct reply deployments_describe(struct aws *aws, const cJSON *ids);
/* The ids of a group's deployments: those that are active, or those made since a time in seconds. */
CHECKED struct reply deployment_ids_active(struct aws *aws, struct group_ref group);
CHECKED struct reply deployment_ids_since(struct aws *aws, struct group_ref group, long time);
/* Its one ECS target; NULL until it has started. */
CHECKED struct reply deployment_target(struct aws *aws, const cJSON *deployment, struct service_ref service);
/* Its revision, with the AppSpec's text unless that is in S3; NULL when there is no such deployment. */
CHECKED struct reply deployment_revision(struct aws *aws, const char *application, const char *id);
/* The AppSpec's text in such a revision, or "". */
const char *revision_content(const cJSON *revision);

const char *deployment_id(const cJSON *deployment);
bool is_deployment_id(const char *text);
bool deployment_is_active(const cJSON *deployment);
bool deployment_has_succeeded(const cJSON *deployment);
/* It has failed or been stopped. */
bool deployment_has_failed(const cJSON *deployment);
/* CodeDeploy made it, to take another back. */
bool deployment_is_rollback(const cJSON *deployment);
/* It is active, and not a rollback: the only kind that can be stopped. */
bool deployment_is_going_forward(const cJSON *deployment);
bool deployment_awaits_approval(const cJSON *deployment);
bool deployment_is_newer(const cJSON *deployment, const cJSON *other);
/* All of the production traffic is on the new tasks. The target may be NULL. */
bool deployment_has_moved_traffic(const cJSON *deployment, const cJSON *target);

/* The AWS CLI command that ends one of its waits: "READY_WAIT" or "TERMINATION_WAIT". */
const char *continue_deployment_command(const char *id, const char *wait_type);

/* The task set that a target is moving traffic to. Its id is "identifer", as AWS misspells it. */
const cJSON *green_task_set(const cJSON *target);

/* From the first step of a configuration's shift to its last; 0 for one that moves all traffic at once. */
long deployment_config_shift_minutes(const cJSON *config);
