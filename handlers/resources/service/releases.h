/* A service's releases, put in the terms of Custom::EcsDeployment so that the same code deploys them. */
#pragma once

#include "resources/deployment/request_spec.h"

/* The group that Deployment means for that service; NULL when there is no Deployment, or no such group. */
CHECKED struct reply service_group_find(struct aws *aws, const cJSON *properties, struct service_ref service);
/* The group that has deployed one of a described service's task sets; NULL when none was deployed. */
CHECKED struct reply service_group_by_task_sets(struct aws *aws, const cJSON *service);

/* The group's name is "" when there is none. */
struct release_request service_release_request(const struct request *req, const char *group_name);
struct deploy_spec service_deploy_spec(const struct request *req, const char *group_name);
/* The revision whose images the template had before this Update, to compare with those of `wanted`. */
const char *earlier_task_definition(const struct request *req, const char *wanted);
bool had_bare_family(const struct request *req);
