/* A deployment group as CodeDeploy describes it, whether it is native or ours. */
#pragma once

#include "handler.h"

/* NULL when there is no such group. */
CHECKED struct reply deployment_group_describe(struct request *req, const char *application,
                                               const char *name);
/* From the properties ApplicationName and DeploymentGroupName, either of which may be missing. */
CHECKED struct reply deployment_group_named_in(struct request *req, const cJSON *properties);
CHECKED struct reply deployment_config_describe(struct request *req, const char *name);

const char *deployment_group_arn(const struct request *req, const char *application, const char *name);
/* The start of a request about the group. */
cJSON *deployment_group_address(const cJSON *group);
/* The route is "prodTrafficRoute" or "testTrafficRoute". */
const char *group_listener(const cJSON *group, const char *route);
long group_termination_minutes(const cJSON *group);
cJSON *service_reference_of(const cJSON *group);

/* Fails with CodeDeploy's refusal, but first waits a while if it may only mean that the role is new. */
CHECKED struct progress await_new_role(struct request *req, const struct error *refusal);
