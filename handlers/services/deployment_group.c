#include "services/deployment_group.h"

#include "services/inventory.h"

#define PAIR_INFO "loadBalancerInfo.targetGroupPairInfoList.0"

struct group_ref group_ref_of(const cJSON *group)
{
    return (struct group_ref){json_text(group, "applicationName"), json_text(group, "deploymentGroupName")};
}

bool same_group(struct group_ref one, struct group_ref other)
{
    return text_equal(one.application, other.application) && text_equal(one.name, other.name);
}

const char *deployment_group_arn(const struct aws *aws, struct group_ref group)
{
    return aws_arn(aws, "codedeploy", text_format("deploymentgroup:%s/%s", group.application, group.name));
}

cJSON *deployment_group_address(struct group_ref group)
{
    return json_of("applicationName", group.application, "deploymentGroupName", group.name);
}

static struct reply unless_missing(struct reply reply)
{
    reply = reply_unless(reply, "DeploymentGroupDoesNotExistException");
    return reply_unless(reply, "ApplicationDoesNotExistException");
}

struct reply deployment_group_describe(struct aws *aws, struct group_ref group)
{
    if (!*group.application || !*group.name)
        return reply_of(NULL);
    struct reply reply = codedeploy(aws, "GetDeploymentGroup", deployment_group_address(group));
    return reply_part(unless_missing(reply), "deploymentGroupInfo");
}

struct reply deployment_group_of_service(struct aws *aws, const char *application, struct service_ref service)
{
    struct reply groups = unless_missing(deployment_groups_of_application(aws, application));
    json_each(group, groups.body)
        if (same_service(group_service(group), service))
            return reply_of(group);
    return reply_error(groups.error);
}

const struct error *deployment_group_delete(struct aws *aws, struct group_ref group)
{
    return unless_missing(codedeploy(aws, "DeleteDeploymentGroup", deployment_group_address(group))).error;
}

struct reply application_describe(struct aws *aws, const char *name)
{
    return reply_part(codedeploy(aws, "GetApplication", json_of("applicationName", name)), "application");
}

struct reply deployment_config_describe(struct aws *aws, const char *name)
{
    return reply_part(codedeploy(aws, "GetDeploymentConfig", json_of("deploymentConfigName", name)),
                      "deploymentConfigInfo");
}

struct service_ref group_service(const cJSON *group)
{
    /* A group that was made with ARNs is described with them. */
    return (struct service_ref){text_after_last(json_text(group, "ecsServices.0.clusterName"), '/'),
                                text_after_last(json_text(group, "ecsServices.0.serviceName"), '/')};
}

cJSON *group_target_groups(const cJSON *group)
{
    return json_pluck(json_get(group, PAIR_INFO ".targetGroups"), "name");
}

const char *group_production_listener(const cJSON *group)
{
    return json_text(group, PAIR_INFO ".prodTrafficRoute.listenerArns.0");
}

const char *group_test_listener(const cJSON *group)
{
    return json_text(group, PAIR_INFO ".testTrafficRoute.listenerArns.0");
}

long group_termination_minutes(const cJSON *group)
{
    const cJSON *blue_green = json_get(group, "blueGreenDeploymentConfiguration");
    return json_int(blue_green, "terminateBlueInstancesOnDeploymentSuccess.terminationWaitTimeInMinutes");
}
