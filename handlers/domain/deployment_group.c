#include "domain/deployment_group.h"

#include "domain/service.h"

enum {
    SECONDS_FOR_IAM_TO_PROPAGATE = 300
};

struct reply deployment_group_describe(struct request *req, const char *application, const char *name)
{
    const cJSON *input = json_of("applicationName", application, "deploymentGroupName", name);
    struct reply reply = reply_unless(codedeploy(req->aws, "GetDeploymentGroup", input),
                                      "DeploymentGroupDoesNotExistException");
    return reply_part(reply_unless(reply, "ApplicationDoesNotExistException"), "deploymentGroupInfo");
}

struct reply deployment_group_named_in(struct request *req, const cJSON *properties)
{
    const char *application = json_text(properties, "ApplicationName");
    const char *name = json_text(properties, "DeploymentGroupName");
    return *application && *name ? deployment_group_describe(req, application, name) : reply_of(NULL);
}

struct reply deployment_config_describe(struct request *req, const char *name)
{
    return reply_part(codedeploy(req->aws, "GetDeploymentConfig", json_of("deploymentConfigName", name)),
                      "deploymentConfigInfo");
}

const char *deployment_group_arn(const struct request *req, const char *application, const char *name)
{
    return aws_arn(req->aws, "codedeploy", text_format("deploymentgroup:%s/%s", application, name));
}

cJSON *deployment_group_address(const cJSON *group)
{
    return json_of("applicationName", json_text(group, "applicationName"), "deploymentGroupName",
                   json_text(group, "deploymentGroupName"));
}

const char *group_listener(const cJSON *group, const char *route)
{
    return json_text(json_get(json_get(group, "loadBalancerInfo.targetGroupPairInfoList.0"), route),
                     "listenerArns.0");
}

long group_termination_minutes(const cJSON *group)
{
    const cJSON *blue_green = json_get(group, "blueGreenDeploymentConfiguration");
    return json_int(blue_green, "terminateBlueInstancesOnDeploymentSuccess.terminationWaitTimeInMinutes");
}

cJSON *service_reference_of(const cJSON *group)
{
    return schema_absorb(service_reference_properties, json_get(group, "ecsServices.0"));
}

static bool blames_a_new_role(const struct error *error)
{
    return error->kind == ERROR_FINAL && (error_has_code(error, "InvalidRoleException") ||
                                          text_contains(error->message, "is not authorized to perform") ||
                                          (error_has_code(error, "InvalidTriggerConfigException") &&
                                           text_contains(error->message, "Topic ARN")));
}

struct progress await_new_role(struct request *req, const struct error *refusal)
{
    if (!blames_a_new_role(refusal))
        return failed(refusal);
    if (request_seconds_in(req, "roleRefusedAt") < SECONDS_FOR_IAM_TO_PROPAGATE &&
        run_seconds_left(req->run) > 4)
        return again("IAM to propagate the deployment group's role");
    return failed(error_explain(refusal,
                                "CodeDeploy cannot use the group's ServiceRoleArn. The role must trust "
                                "codedeploy.amazonaws.com and have the policy AWSCodeDeployRoleForECS."));
}
