#include "services/task_definition.h"

#include "services/service_writes.h"

struct reply task_definition_as_request(struct aws *aws, const char *reference, const char **name)
{
    /* Naming what to drop keeps the members that ECS adds in future. */
    static const char *const read_only[] = {
        "taskDefinitionArn", "revision",     "status",         "requiresAttributes", "compatibilities",
        "registeredAt",      "registeredBy", "deregisteredAt", "deleteRequestedAt",
    };
    struct reply reply = task_definition_describe_with(aws, reference, json_list_of(json_string("TAGS")));
    if (reply.error)
        return reply;

    *name = task_definition_name(json_text(reply.body, "taskDefinition.taskDefinitionArn"));
    if (!json_is(reply.body, "taskDefinition.status", "ACTIVE"))
        return reply_of(NULL);
    cJSON *request = json_copy(json_get(reply.body, "taskDefinition"));
    for (size_t i = 0; i < COUNT_OF(read_only); i++)
        json_set(request, read_only[i], NULL);
    json_each(tag, json_get(reply.body, "tags"))
        if (!text_starts_with(json_text(tag, "key"), "aws:"))
            json_push(json_edit_list(request, "tags"), tag);
    return reply_of(request);
}

struct reply task_definition_register(struct aws *aws, const cJSON *request)
{
    struct reply reply = ecs_write(aws, "RegisterTaskDefinition", request);
    if (reply.error)
        return reply;
    return reply_of(
        json_string(task_definition_name(json_text(reply.body, "taskDefinition.taskDefinitionArn"))));
}

const char *task_definition_family(const char *name)
{
    return text_field(name, ':', 0);
}

long task_definition_revision(const char *name)
{
    return json_int(json_string(text_field(name, ':', 1)), "");
}

bool task_definition_is_later(const char *one, const char *other)
{
    return text_equal(task_definition_family(one), task_definition_family(other)) &&
           task_definition_revision(one) > task_definition_revision(other);
}
