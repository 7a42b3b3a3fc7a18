#include "services/ecs.h"

const char *service_title(struct service_ref service)
{
    return text_format("%s/%s", service.cluster, service.name);
}

bool same_service(struct service_ref one, struct service_ref other)
{
    return text_equal(one.cluster, other.cluster) && text_equal(one.name, other.name);
}

struct reply service_describe(struct aws *aws, struct service_ref service)
{
    if (!*service.cluster || !*service.name)
        return reply_of(NULL);
    cJSON *input = json_of("cluster", service.cluster);
    json_set(input, "services", json_list_of(json_string(service.name)));
    struct reply reply = reply_unless(ecs(aws, "DescribeServices", input), "ClusterNotFoundException");
    return (struct reply){json_find(json_get(reply.body, "services"), "status", "ACTIVE"), reply.error};
}

const cJSON *service_task_sets(const cJSON *service)
{
    if (json_count(service, "taskSets") > 0)
        return json_get(service, "taskSets");
    return json_get(service, "deployments");
}

const cJSON *service_primary(const cJSON *service)
{
    return json_find(service_task_sets(service), "status", "PRIMARY");
}

const char *task_set_target_group(const cJSON *task_set)
{
    return json_text(task_set, "loadBalancers.0.targetGroupArn");
}

const char *service_target_group(const cJSON *service)
{
    return text_or(task_set_target_group(service_primary(service)), task_set_target_group(service));
}

struct reply service_task_arns(struct aws *aws, struct service_ref service, const char *desired_status)
{
    const cJSON *input =
        json_of("cluster", service.cluster, "serviceName", service.name, "desiredStatus", desired_status);
    return aws_list(aws, AWS_ECS, "ListTasks", input, "taskArns");
}

static cJSON *digest_task(const cJSON *task)
{
    cJSON *digest = json_object();
    for (const char *const *name = TEXTS("group", "startedBy", "containerInstanceArn", "taskDefinitionArn",
                                         "lastStatus", "startedAt", "stopCode", "stoppedReason");
         *name; name++)
        json_set(digest, *name, json_get(task, *name));

    cJSON *containers = json_set(digest, "containers", json_list());
    json_each(container, json_get(task, "containers")) {
        cJSON *kept = json_of("name", json_text(container, "name"), "reason", json_text(container, "reason"));
        json_set(kept, "exitCode", json_get(container, "exitCode"));
        json_push(containers, kept);
    }
    return digest;
}

struct reply tasks_describe(struct aws *aws, const char *cluster, const cJSON *task_arns)
{
    static const struct aws_batch_call call = {AWS_ECS, "DescribeTasks", "tasks", 100, "tasks", digest_task};
    return aws_describe(aws, &call, json_of("cluster", cluster), task_arns);
}

struct reply task_definition_describe_with(struct aws *aws, const char *task_definition, const cJSON *include)
{
    cJSON *input = json_of("taskDefinition", task_definition);
    json_set(input, "include", include);
    struct reply reply = ecs(aws, "DescribeTaskDefinition", input);
    if (!error_has_code(reply.error, "ClientException"))
        return reply;
    /* ECS says only "Unable to describe task definition", and not which or why. */
    const char *message =
        text_format("Task definition %s was not found. %s", task_definition, reply.error->message);
    return reply_error(error_of(reply.error->kind, TASK_DEFINITION_NOT_FOUND, message));
}

struct reply task_definition_describe(struct aws *aws, const char *task_definition)
{
    return reply_part(task_definition_describe_with(aws, task_definition, NULL), "taskDefinition");
}

const char *task_definition_name(const char *reference)
{
    return text_after_last(reference, '/');
}

long mapping_host_port(const cJSON *mapping, const char *network_mode)
{
    if (text_equal(network_mode, "awsvpc"))
        return 0;
    if (text_equal(network_mode, "host"))
        return json_int(mapping, "containerPort");
    return json_int(mapping, "hostPort");
}
