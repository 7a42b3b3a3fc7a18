#include "services/inventory.h"

struct service_ref service_ref_of(const cJSON *service)
{
    return (struct service_ref){text_after_last(json_text(service, "clusterArn"), '/'),
                                json_text(service, "serviceName")};
}

struct reply cluster_service_arns(struct aws *aws, const char *cluster)
{
    cJSON *input = json_of("cluster", cluster);
    json_set_int(input, "maxResults", 100);
    return aws_list(aws, AWS_ECS, "ListServices", input, "serviceArns");
}

static cJSON *without_events(const cJSON *service)
{
    cJSON *digest = json_copy(service);
    json_set(digest, "events", NULL);
    return digest;
}

struct reply services_describe(struct aws *aws, const char *cluster, const cJSON *services)
{
    static const struct aws_batch_call call = {AWS_ECS, "DescribeServices", "services",
                                               10,      "services",         without_events};
    struct reply described = aws_describe(aws, &call, json_of("cluster", cluster), services);
    cJSON *active = json_list();
    json_each(service, described.body)
        if (json_is(service, "status", "ACTIVE"))
            json_push(active, service);
    return (struct reply){active, described.error};
}

struct reply application_names(struct aws *aws)
{
    return aws_list(aws, AWS_CODEDEPLOY, "ListApplications", NULL, "applications");
}

struct reply deployment_groups_of_application(struct aws *aws, const char *application)
{
    static const struct aws_batch_call describe = {
        .service = AWS_CODEDEPLOY,
        .operation = "BatchGetDeploymentGroups",
        .ids_member = "deploymentGroupNames",
        .batch_size = 100,
        .result_member = "deploymentGroupsInfo",
    };
    const cJSON *input = json_of("applicationName", application);
    struct reply names = aws_list(aws, AWS_CODEDEPLOY, "ListDeploymentGroups", input, "deploymentGroups");
    if (names.error)
        return names;
    return aws_describe(aws, &describe, input, names.body);
}
