#include "domain/service.h"

#include "domain/arn.h"

const struct property service_reference_properties[] = {
    {"ClusterName", PROPERTY_TEXT, REQUIRED, .max = 255, .format = &cluster_format, .doc = "The cluster"},
    {"ServiceName", PROPERTY_TEXT, REQUIRED, .max = 255, .format = &service_format, .doc = "The service"},
    {0},
};

const char *service_title(const cJSON *reference)
{
    return text_format("%s/%s", json_text(reference, "ClusterName"), json_text(reference, "ServiceName"));
}

struct reply service_describe(struct request *req, const cJSON *reference)
{
    if (!json_get(reference, "ClusterName") || !json_get(reference, "ServiceName"))
        return reply_of(NULL);
    cJSON *input = json_of("cluster", json_text(reference, "ClusterName"));
    json_set(input, "services", json_list_of(json_get(reference, "ServiceName")));
    struct reply reply = reply_unless(ecs(req->aws, "DescribeServices", input), "ClusterNotFoundException");
    return (struct reply){json_find(json_get(reply.body, "services"), "status", "ACTIVE"), reply.error};
}

const cJSON *service_task_sets(const cJSON *service)
{
    return json_get(service, json_count(service, "taskSets") > 0 ? "taskSets" : "deployments");
}

const cJSON *service_primary(const cJSON *service)
{
    return json_find(service_task_sets(service), "status", "PRIMARY");
}

struct reply service_task_arns(struct request *req, const cJSON *reference, const char *desired_status)
{
    const cJSON *input = json_of("cluster", json_text(reference, "ClusterName"), "serviceName",
                                 json_text(reference, "ServiceName"), "desiredStatus", desired_status);
    return aws_list(req->aws, AWS_ECS, "ListTasks", input, "taskArns");
}

static cJSON *digest_task(const cJSON *task)
{
    cJSON *digest = json_object();
    for (const char *const *name = TEXTS("group", "startedBy", "containerInstanceArn", "taskDefinitionArn",
                                         "lastStatus", "stopCode", "stoppedReason");
         *name; name++)
        json_set(digest, *name, json_get(task, *name));
    cJSON *containers = json_set(digest, "containers", json_list());
    json_each(container, json_get(task, "containers"))
        json_set(json_push(containers, json_of("name", json_text(container, "name"), "reason",
                                               json_text(container, "reason"))),
                 "exitCode", json_get(container, "exitCode"));
    return digest;
}

struct reply tasks_describe(struct request *req, const char *cluster, const cJSON *task_arns)
{
    static const struct aws_batch_call call = {AWS_ECS, "DescribeTasks", "tasks", 100, "tasks", digest_task};
    return aws_describe(req->aws, &call, json_of("cluster", cluster), task_arns);
}

struct reply task_definition_describe(struct request *req, const char *task_definition)
{
    struct reply reply = ecs(req->aws, "DescribeTaskDefinition", json_of("taskDefinition", task_definition));
    /* ECS says only "Unable to describe task definition", and not which. */
    if (error_has_code(reply.error, "ClientException"))
        return reply_error(error_explain(reply.error, "Task definition %s was not found.", task_definition));
    return reply_part(reply, "taskDefinition");
}
