#include "cli/invoke.h"

#include "base/log.h"
#include "cli/execute.h"
#include "cli/printable.h"

/* Several times what the longest names need. It spares a large event from being parsed here. */
enum {
    LONGEST_COMMAND = 8192
};

bool invocation_is_command(const struct invocation *invocation)
{
    if (invocation->length > LONGEST_COMMAND)
        return false;
    const cJSON *event = json_parse(invocation->payload);
    return json_member_any_case(event, "Command") && !json_get(event, "ResourceType");
}

static millis reserve(const struct invocation *invocation)
{
    return millis_min(SECONDS(5), (invocation->deadline - invocation->started) / 10);
}

millis invoke_deadline(const struct invocation *invocation)
{
    return invocation->deadline - reserve(invocation);
}

static const char *response(cJSON *body, enum exit_status status)
{
    json_set_int(body, "ExitStatus", status);
    return json_print(body);
}

static const char *error_response(const char *message, enum exit_status status)
{
    log_line(LOG_ERROR, "%s", message);
    return response(json_of("Error", printable(message)), status);
}

const char *invoke_failure(const char *message)
{
    return error_response(message, EXIT_STATUS_NOT_READ);
}

static const struct error *check_member(const cJSON *member)
{
    if (text_equal(member->string, "Yes")) {
        if (cJSON_IsBool(member) || text_is_one_of(json_text(member, ""), TEXTS("true", "false")))
            return NULL;
        return error_new("Yes must be true or false.");
    }
    if (!text_is_one_of(member->string, TEXTS("Command", "Cluster", "Service", "Application")))
        return error_new("A command takes Command, Cluster, Service, Application and Yes, but not '%s'.",
                         member->string);
    if (!cJSON_IsString(member) && !cJSON_IsNull(member))
        return error_new("%s must be a string.", member->string);
    return NULL;
}

static const struct error *check_use(const cJSON *event, const struct command *command,
                                     const struct command_request *request)
{
    json_each(member, event) {
        const struct error *error = check_member(member);
        if (error)
            return error;
    }
    if (!command)
        return error_new("Command must be status or repair.");
    if (!*request->cluster)
        return error_new("%s needs a Cluster.", command->name);
    if (!*request->service && command->needs_service)
        return error_new("%s needs a Service.", command->name);
    return NULL;
}

const char *invoke_command(const struct platform *platform, const struct invocation *invocation)
{
    const cJSON *event = json_parse(invocation->payload);
    const struct command *command = command_named(text_trim(json_text(event, "Command")));
    struct command_request request = {
        .cluster = text_trim(json_text(event, "Cluster")),
        .service = text_trim(json_text(event, "Service")),
        .application = text_trim(json_text(event, "Application")),
        .yes = json_flag(event, "Yes"),
        .program = "cfn-bluegreen",
        .profile = "",
    };
    const struct error *error = check_use(event, command, &request);
    if (error)
        return error_response(error->message, EXIT_STATUS_WRONG_USE);

    log_line(LOG_INFO, "Command %s", json_print(event));
    struct aws aws = aws_from_environment(platform, invocation->function_arn, invocation->trace_id);
    error = command_execute(command, &request, aws, invoke_deadline(invocation) - reserve(invocation));
    if (error)
        return invoke_failure(error->message);
    if (cJSON_IsArray(request.report))
        return response(json_with("Services", request.report), request.exit_status);
    return response(json_copy(request.report), request.exit_status);
}
