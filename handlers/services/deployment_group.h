/* A deployment group as CodeDeploy describes it, with its application and its deployment configuration. */
#pragma once

#include "services/ecs.h"

/* Names a deployment group. Either member may be "", and then no group is found. */
struct group_ref {
    const char *application;
    const char *name;
};

/* From a described group, or from one of its deployments. */
struct group_ref group_ref_of(const cJSON *group);
bool same_group(struct group_ref one, struct group_ref other);
const char *deployment_group_arn(const struct aws *aws, struct group_ref group);
/* The start of a request about the group. */
cJSON *deployment_group_address(struct group_ref group);

/* Both give NULL when there is no such group. */
CHECKED struct reply deployment_group_describe(struct aws *aws, struct group_ref group);
CHECKED struct reply deployment_group_of_service(struct aws *aws, const char *application,
                                                 struct service_ref service);
/* A group that is gone already is no error. */
CHECKED const struct error *deployment_group_delete(struct aws *aws, struct group_ref group);

CHECKED struct reply application_describe(struct aws *aws, const char *name);
CHECKED struct reply deployment_config_describe(struct aws *aws, const char *name);

struct service_ref group_service(const cJSON *group);
/* The names of its two target groups. */
cJSON *group_target_groups(const cJSON *group);
/* Listener ARNs, or "". */
const char *group_production_listener(const cJSON *group);
const char *group_test_listener(const cJSON *group);
long group_termination_minutes(const cJSON *group);
