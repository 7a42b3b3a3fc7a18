#include "services/deployment.h"

struct reply deployment_describe(struct aws *aws, const char *id)
{
    struct reply reply = codedeploy(aws, "GetDeployment", json_of("deploymentId", id));
    return reply_part(reply_unless(reply, "DeploymentDoesNotExistException"), "deploymentInfo");
}

struct reply deployments_describe(struct aws *aws, const cJSON *ids)
{
    static const struct aws_batch_call describe = {
        .service = AWS_CODEDEPLOY,
        .operation = "BatchGetDeployments",
        .ids_member = "deploymentIds",
        .batch_size = 25,
        .result_member = "deploymentsInfo",
    };
    return aws_describe(aws, &describe, NULL, ids);
}

struct reply deployment_ids_active(struct aws *aws, struct group_ref group)
{
    cJSON *input = deployment_group_address(group);
    json_set(input, "includeOnlyStatuses",
             json_parse("[\"Created\",\"Queued\",\"InProgress\",\"Baking\",\"Ready\"]"));
    return aws_list(aws, AWS_CODEDEPLOY, "ListDeployments", input, "deployments");
}

struct reply deployment_ids_since(struct aws *aws, struct group_ref group, long time)
{
    cJSON *input = deployment_group_address(group);
    json_set_int(json_set(input, "createTimeRange", json_object()), "start", time);
    return aws_list(aws, AWS_CODEDEPLOY, "ListDeployments", input, "deployments");
}

struct reply deployment_target(struct aws *aws, const cJSON *deployment, struct service_ref service)
{
    if (text_is_one_of(json_text(deployment, "status"), TEXTS("Created", "Queued")))
        return reply_of(NULL);
    const char *target_id = text_format("%s:%s", service.cluster, service.name);
    struct reply reply =
        codedeploy(aws, "GetDeploymentTarget",
                   json_of("deploymentId", deployment_id(deployment), "targetId", target_id));
    /* The deployment has been described, so it is only too new for this call. */
    reply = reply_unless(reply, "DeploymentDoesNotExistException");
    reply = reply_unless(reply, "DeploymentNotStartedException");
    reply = reply_unless(reply, "DeploymentTargetDoesNotExistException");
    return reply_part(reply, "deploymentTarget.ecsTarget");
}

struct reply deployment_revision(struct aws *aws, const char *application, const char *id)
{
    struct reply revision = reply_part(deployment_describe(aws, id), "revision");
    if (!revision.body || json_is(revision.body, "revisionType", "S3"))
        return revision;
    /* GetDeployment gives only the AppSpec's hash. */
    cJSON *input = json_of("applicationName", application);
    json_set(input, "revision", revision.body);
    return reply_part(codedeploy(aws, "GetApplicationRevision", input), "revision");
}

const char *revision_content(const cJSON *revision)
{
    return text_or(json_text(revision, "appSpecContent.content"), json_text(revision, "string.content"));
}

const char *deployment_id(const cJSON *deployment)
{
    return json_text(deployment, "deploymentId");
}

bool is_deployment_id(const char *text)
{
    return text_starts_with(text, "d-");
}

bool deployment_is_active(const cJSON *deployment)
{
    return deployment && !deployment_has_succeeded(deployment) && !deployment_has_failed(deployment);
}

bool deployment_has_succeeded(const cJSON *deployment)
{
    return json_is(deployment, "status", "Succeeded");
}

bool deployment_has_failed(const cJSON *deployment)
{
    return text_is_one_of(json_text(deployment, "status"), TEXTS("Failed", "Stopped"));
}

bool deployment_is_rollback(const cJSON *deployment)
{
    return json_is(deployment, "creator", "codeDeployRollback");
}

bool deployment_is_going_forward(const cJSON *deployment)
{
    return deployment_is_active(deployment) && !deployment_is_rollback(deployment);
}

bool deployment_awaits_approval(const cJSON *deployment)
{
    return json_is(deployment, "status", "Ready");
}

bool deployment_is_newer(const cJSON *deployment, const cJSON *other)
{
    return !other || json_number(deployment, "createTime") > json_number(other, "createTime");
}

bool deployment_has_moved_traffic(const cJSON *deployment, const cJSON *target)
{
    if (!deployment_is_active(deployment))
        return deployment_has_succeeded(deployment);
    /* The flag is documented, but has been seen to stay false on ECS. */
    return json_flag(deployment, "instanceTerminationWaitTimeStarted") ||
           json_is(target, "status", "Succeeded");
}

const char *continue_deployment_command(const char *id, const char *wait_type)
{
    return text_format("aws deploy continue-deployment --deployment-id %s --deployment-wait-type %s", id,
                       wait_type);
}

const cJSON *green_task_set(const cJSON *target)
{
    return json_find(json_get(target, "taskSetsInfo"), "taskSetLabel", "Green");
}

long deployment_config_shift_minutes(const cJSON *config)
{
    const cJSON *routing = json_get(config, "trafficRoutingConfig");
    long percentage = json_int(routing, "timeBasedLinear.linearPercentage");
    if (percentage > 0)
        return 99 / percentage * json_int(routing, "timeBasedLinear.linearInterval");
    return json_int(routing, "timeBasedCanary.canaryInterval");
}
