#include "services/service_writes.h"

static const struct error *explain_ecs_denial(const struct error *error)
{
    if (!error_has_kind(error, ERROR_DENIED))
        return error;
    return error_explain(
        error, "The provider may write services and task definitions only when its parameter TaskRoleArns "
               "is set, and covers their task and execution roles. To set it: ./install.sh --bucket NAME "
               "'TaskRoleArns=ROLE_ARN,...'.");
}

struct reply ecs_write(struct aws *aws, const char *operation, const cJSON *input)
{
    struct reply reply = ecs(aws, operation, input);
    reply.error = explain_ecs_denial(reply.error);
    return reply;
}

struct reply service_describe_in_full(struct aws *aws, struct service_ref service)
{
    if (!*service.cluster || !*service.name)
        return reply_of(NULL);
    cJSON *input = json_of("cluster", service.cluster);
    json_set(input, "services", json_list_of(json_string(service.name)));
    json_set(input, "include", json_list_of(json_string("TAGS")));
    struct reply reply = reply_unless(ecs(aws, "DescribeServices", input), "ClusterNotFoundException");
    json_each(described, json_get(reply.body, "services"))
        if (!json_is(described, "status", "INACTIVE"))
            return reply_of(described);
    return reply_error(reply.error);
}

const struct error *service_update(struct aws *aws, struct service_ref service, const cJSON *changes)
{
    if (json_is_empty(changes))
        return NULL;
    cJSON *input = json_copy(changes);
    json_set_text(input, "cluster", service.cluster);
    json_set_text(input, "service", service.name);
    return ecs_write(aws, "UpdateService", input).error;
}

const struct error *service_delete(struct aws *aws, struct service_ref service)
{
    cJSON *input = json_of("cluster", service.cluster, "service", service.name);
    json_set_flag(input, "force", true);
    const struct error *error = ecs_write(aws, "DeleteService", input).error;
    if (error && text_is_one_of(error->code, TEXTS("ServiceNotFoundException", "ServiceNotActiveException",
                                                   "ClusterNotFoundException")))
        return NULL;
    return error;
}

const char *service_deletion_command(struct service_ref service)
{
    return text_format("aws ecs delete-service --cluster %s --service %s --force", service.cluster,
                       service.name);
}

struct service_ref service_in_arn(const char *arn, const char *cluster)
{
    const char *resource = text_field(arn, ':', 5);
    if (!text_equal(text_field(arn, ':', 2), "ecs") || !text_starts_with(resource, "service/"))
        return (struct service_ref){cluster, ""};
    if (*text_field(resource, '/', 2))
        cluster = text_field(resource, '/', 1);
    return (struct service_ref){cluster, text_after_last(resource, '/')};
}
