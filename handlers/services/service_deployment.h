/* A deployment that ECS runs itself, and the service revisions between which it moves. */
#pragma once

#include "services/ecs.h"

/* The deployment under way, or else the newest. NULL when the service has had none. */
CHECKED struct reply service_deployment_latest(struct aws *aws, const cJSON *service);
/* NULL when ECS does not have it. */
CHECKED struct reply service_revision_describe(struct aws *aws, const char *arn);

const char *service_deployment_id(const cJSON *deployment);
/* A rollback is part of the deployment that it takes back. */
bool service_deployment_is_active(const cJSON *deployment);
/* It was stopped or has failed, even if its rollback is still running. */
bool service_deployment_has_failed(const cJSON *deployment);
/* All of its traffic has moved and its hooks have passed. Only its old tasks remain. */
bool service_deployment_is_baking(const cJSON *deployment);
bool service_deployment_involves(const cJSON *deployment, const char *revision_arn);
/* The ARN of the revision with which it leaves the production traffic for now; "" if that is not certain. */
const char *service_deployment_serving_revision(const cJSON *deployment);
