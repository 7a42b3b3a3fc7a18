#include "resources/common/formats.h"

#define ECS_NAME "[A-Za-z0-9_-]+"
#define CODEDEPLOY_NAME "[A-Za-z0-9+=,.@_-]+"
#define ELB_ARN ARN_PATTERN("elasticloadbalancing")
#define ELB_NAME "[A-Za-z0-9-]+"
#define ELB_ID "/[A-Za-z0-9]+"

const struct format cluster_format = {"a cluster's name or ARN",
                                      "^(" ARN_PATTERN("ecs") "cluster/)?(" ECS_NAME ")$", .kept_group = 2};
const struct format service_format = {"a service's name or ARN",
                                      "^(" ARN_PATTERN("ecs") "service/((" ECS_NAME ")/)?)?(" ECS_NAME ")$",
                                      .kept_group = 4, .parent_group = 3, .parent = "ClusterName"};
const struct format application_format = {
    "an application's name or ARN", "^(" ARN_PATTERN("codedeploy") "application:)?(" CODEDEPLOY_NAME ")$",
    .kept_group = 2};
const struct format deployment_group_format = {
    "a deployment group's name or ARN",
    "^(" ARN_PATTERN("codedeploy") "deploymentgroup:(" CODEDEPLOY_NAME ")/)?(" CODEDEPLOY_NAME ")$",
    .kept_group = 3, .parent_group = 2, .parent = "ApplicationName"};
const struct format deployment_config_format = {
    "a deployment configuration's name or ARN",
    "^(" ARN_PATTERN("codedeploy") "deploymentconfig:)?(" CODEDEPLOY_NAME ")$", .kept_group = 2};

#define TARGET_GROUP "^((" ELB_ARN ")?targetgroup/)?(" ELB_NAME ")(" ELB_ID ")?$"
const struct format target_group_name_format = {"a target group's name or ARN", TARGET_GROUP,
                                                .kept_group = 3};
const struct format target_group_format = {"a target group's name or ARN", TARGET_GROUP, .kept_group = 0};

const struct format load_balancer_format = {"the ARN of an Application or Network Load Balancer",
                                            "^" ELB_ARN "loadbalancer/(app|net)/" ELB_NAME ELB_ID "$",
                                            .kept_group = 0};
const struct format listener_format = {
    "a listener's ARN", "^" ELB_ARN "listener/(app|net)/" ELB_NAME ELB_ID ELB_ID "$", .kept_group = 0};
const struct format any_arn_format = {"an ARN", "^arn:[a-z-]+:[a-z0-9-]+:[a-z0-9-]*:[0-9]*:[^ ]+$",
                                      .kept_group = 0};
