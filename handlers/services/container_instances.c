#include "services/container_instances.h"

#include "services/ecs.h"

static cJSON *resources_digest(const cJSON *resources)
{
    cJSON *digest = json_object();
    json_set_int(digest, "cpu", json_int(json_find(resources, "name", "CPU"), "integerValue"));
    json_set_int(digest, "memory", json_int(json_find(resources, "name", "MEMORY"), "integerValue"));
    /* ECS lists the CPU and the memory that are left, but the ports that are taken. */
    struct buffer taken = {0};
    json_each(port, json_get(json_find(resources, "name", "PORTS"), "stringSetValue"))
        buffer_add(&taken, text_format(" tcp/%s ", json_text(port, "")));
    json_each(port, json_get(json_find(resources, "name", "PORTS_UDP"), "stringSetValue"))
        buffer_add(&taken, text_format(" udp/%s ", json_text(port, "")));
    json_set_text(digest, "ports", buffer_text(&taken));
    return digest;
}

cJSON *instance_digest(const cJSON *described)
{
    cJSON *digest = json_of("arn", json_text(described, "containerInstanceArn"), "id",
                            json_text(described, "ec2InstanceId"), "status", json_text(described, "status"),
                            "provider", json_text(described, "capacityProviderName"));
    json_set_flag(digest, "connected", json_flag(described, "agentConnected"));
    json_set_int(digest, "registeredAt", json_int(described, "registeredAt"));
    json_set_int(digest, "tasks",
                 json_int(described, "runningTasksCount") + json_int(described, "pendingTasksCount"));
    json_set(digest, "free", resources_digest(json_get(described, "remainingResources")));
    json_set(digest, "whole", resources_digest(json_get(described, "registeredResources")));
    return digest;
}

struct reply container_instances_list(struct aws *aws, const char *cluster, const char *filter)
{
    static const struct aws_batch_call describe = {
        .service = AWS_ECS,
        .operation = "DescribeContainerInstances",
        .ids_member = "containerInstances",
        .batch_size = 100,
        .result_member = "containerInstances",
        .digest = instance_digest,
    };
    const cJSON *input = json_of("cluster", cluster, "filter", text_or(filter, NULL));
    struct reply arns = aws_list(aws, AWS_ECS, "ListContainerInstances", input, "containerInstanceArns");
    if (arns.error)
        return arns;
    return aws_describe(aws, &describe, json_of("cluster", cluster), arns.body);
}

bool instance_takes_tasks(const cJSON *instance)
{
    return json_is(instance, "status", "ACTIVE") && json_flag(instance, "connected");
}

struct reply instance_tasks(struct aws *aws, const char *cluster, const cJSON *instance,
                            const char *desired_status)
{
    const cJSON *input = json_of("cluster", cluster, "containerInstance", json_text(instance, "arn"),
                                 "desiredStatus", desired_status);
    struct reply arns = aws_list(aws, AWS_ECS, "ListTasks", input, "taskArns");
    if (arns.error)
        return arns;
    return tasks_describe(aws, cluster, arns.body);
}

const struct error *instance_set_status(struct aws *aws, const char *cluster, const cJSON *instance,
                                        const char *status)
{
    cJSON *input = json_of("cluster", cluster, "status", status);
    json_set(input, "containerInstances", json_list_of(json_get(instance, "arn")));
    return ecs(aws, "UpdateContainerInstancesState", input).error;
}

struct reply capacity_providers_describe(struct aws *aws, const cJSON *names)
{
    return aws_list(aws, AWS_ECS, "DescribeCapacityProviders", json_with("capacityProviders", names),
                    "capacityProviders");
}
