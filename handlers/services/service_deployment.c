#include "services/service_deployment.h"

#define ACTIVE_STATUSES \
    TEXTS("PENDING", "IN_PROGRESS", "STOP_REQUESTED", "ROLLBACK_REQUESTED", "ROLLBACK_IN_PROGRESS")

/* The ARN of the newest deployment in one of the statuses, or in any if they are NULL. */
static struct reply find_newest(struct aws *aws, const cJSON *service, const char *const *statuses)
{
    cJSON *input =
        json_of("cluster", json_text(service, "clusterArn"), "service", json_text(service, "serviceArn"));
    json_set_int(input, "maxResults", 100);
    for (; statuses && *statuses; statuses++)
        json_push_text(json_edit_list(input, "status"), *statuses);
    struct reply listed = aws_list(aws, AWS_ECS, "ListServiceDeployments", input, "serviceDeployments");
    listed = reply_unless(listed, "ServiceNotFoundException");

    const cJSON *newest = NULL;
    json_each(each, listed.body)
        if (!newest || json_number(each, "createdAt") > json_number(newest, "createdAt"))
            newest = each;
    return (struct reply){json_get(newest, "serviceDeploymentArn"), listed.error};
}

struct reply service_deployment_latest(struct aws *aws, const cJSON *service)
{
    /* The list comes first, since a deployment may have begun after the service was read. */
    struct reply arn = find_newest(aws, service, ACTIVE_STATUSES);
    if (reply_is_empty(arn))
        arn.body = json_get(service, "currentServiceDeployment");
    if (reply_is_empty(arn))
        arn = find_newest(aws, service, NULL);
    if (!arn.body)
        return arn;
    const cJSON *input = json_with("serviceDeploymentArns", json_list_of(arn.body));
    return reply_part(ecs(aws, "DescribeServiceDeployments", input), "serviceDeployments.0");
}

struct reply service_revision_describe(struct aws *aws, const char *arn)
{
    const cJSON *input = json_with("serviceRevisionArns", json_list_of(json_string(arn)));
    return reply_part(ecs(aws, "DescribeServiceRevisions", input), "serviceRevisions.0");
}

const char *service_deployment_id(const cJSON *deployment)
{
    return text_after_last(json_text(deployment, "serviceDeploymentArn"), '/');
}

bool service_deployment_is_active(const cJSON *deployment)
{
    return text_is_one_of(json_text(deployment, "status"), ACTIVE_STATUSES);
}

bool service_deployment_has_failed(const cJSON *deployment)
{
    const char *status = json_text(deployment, "status");
    return text_starts_with(status, "STOP") || text_starts_with(status, "ROLLBACK");
}

static bool is_at_stage(const cJSON *deployment, const char *const *stages)
{
    return json_is(deployment, "status", "IN_PROGRESS") &&
           text_is_one_of(json_text(deployment, "lifecycleStage"), stages);
}

bool service_deployment_is_baking(const cJSON *deployment)
{
    return is_at_stage(deployment, TEXTS("BAKE_TIME", "CLEAN_UP"));
}

bool service_deployment_involves(const cJSON *deployment, const char *revision_arn)
{
    return json_is(deployment, "targetServiceRevision.arn", revision_arn) ||
           json_is(deployment, "rollback.serviceRevisionArn", revision_arn) ||
           json_find(json_get(deployment, "sourceServiceRevisions"), "arn", revision_arn);
}

static bool has_moved_traffic(const cJSON *deployment)
{
    return json_is(deployment, "status", "SUCCESSFUL") || service_deployment_is_baking(deployment) ||
           is_at_stage(deployment, TEXTS("POST_PRODUCTION_TRAFFIC_SHIFT"));
}

static const char *only_source(const cJSON *deployment)
{
    if (json_count(deployment, "sourceServiceRevisions") != 1)
        return "";
    return json_text(deployment, "sourceServiceRevisions.0.arn");
}

const char *service_deployment_serving_revision(const cJSON *deployment)
{
    if (has_moved_traffic(deployment))
        return json_text(deployment, "targetServiceRevision.arn");
    /* Either may have ended with the traffic on any side. */
    if (text_is_one_of(json_text(deployment, "status"), TEXTS("STOPPED", "ROLLBACK_FAILED")))
        return "";
    return text_or(json_text(deployment, "rollback.serviceRevisionArn"), only_source(deployment));
}
