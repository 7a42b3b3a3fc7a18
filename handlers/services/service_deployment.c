#include "services/service_deployment.h"

#define ACTIVE_STATUSES \
    TEXTS("PENDING", "IN_PROGRESS", "STOP_REQUESTED", "ROLLBACK_REQUESTED", "ROLLBACK_IN_PROGRESS")

/* The summary of the newest deployment in one of the statuses, or in any if they are NULL. */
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
    return (struct reply){newest, listed.error};
}

static struct reply find_latest(struct aws *aws, const cJSON *service)
{
    /* The list comes first, since a deployment may have begun after the service was read. */
    struct reply active = find_newest(aws, service, ACTIVE_STATUSES);
    if (!reply_is_empty(active))
        return active;
    const char *current = json_text(service, "currentServiceDeployment");
    if (*current)
        return reply_of(json_of("serviceDeploymentArn", current));
    return find_newest(aws, service, NULL);
}

struct reply service_deployment_latest(struct aws *aws, const cJSON *service)
{
    struct reply summary = find_latest(aws, service);
    if (!summary.body)
        return summary;
    const cJSON *arns = json_list_of(json_get(summary.body, "serviceDeploymentArn"));
    struct reply described =
        reply_part(ecs(aws, "DescribeServiceDeployments", json_with("serviceDeploymentArns", arns)),
                   "serviceDeployments.0");
    /* A failure is never taken back, so a description that lacks one is the older of the two replies. */
    if (service_deployment_has_failed(summary.body) && !service_deployment_has_failed(described.body))
        described.body = summary.body;
    return described;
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
