#include "cfn/event.h"

#include <string.h>
#include <time.h>

#include "base/json_reader.h"
#include "base/secrets.h"

enum {
    ENVELOPE_DEPTH = 2,
    SNS_DEPTH = 4,
    LONGEST_SERVICE_TIMEOUT = 3600,
    OWNER_DIGITS = 12
};

static const char *owner_of(const char *stack, const char *resource)
{
    return text_format("%s-%s", text_digest(stack, OWNER_DIGITS), text_digest(resource, OWNER_DIGITS));
}

static const char *const request_names[] = {"Create", "Update", "Delete"};

const char *event_request_name(const struct event *event)
{
    return request_names[event->type];
}

const char *event_logical_id(const struct event *event)
{
    return text_or(json_text(event->json, "LogicalResourceId"), "Terraform");
}

const char *event_stack_name(const struct event *event)
{
    return text_field(json_text(event->json, "StackId"), '/', 1);
}

static bool read_request_type(const char *name, enum request_type *type)
{
    for (size_t i = 0; i < COUNT_OF(request_names); i++) {
        *type = (enum request_type)i;
        if (text_equal_any_case(text_trim(name), request_names[i]))
            return true;
    }
    *type = REQUEST_CREATE;
    return false;
}

static millis issue_time(const char *url)
{
    const char *date = strstr(url, "X-Amz-Date=");
    struct tm utc = {0};
    return date && strptime(date, "X-Amz-Date=%Y%m%dT%H%M%SZ", &utc) ? SECONDS(timegm(&utc)) : 0;
}

/* Sample events have it at the top level, among the properties, or both. */
static millis service_timeout(const cJSON *json)
{
    long seconds = json_int(json, "ServiceTimeout");
    if (seconds <= 0)
        seconds = json_int(json, "ResourceProperties.ServiceTimeout");
    return SECONDS(seconds > 0 && seconds < LONGEST_SERVICE_TIMEOUT ? seconds : LONGEST_SERVICE_TIMEOUT);
}

static void read_cloudformation(struct event *event)
{
    const cJSON *json = event->json;
    event->source = EVENT_CLOUDFORMATION;
    event->response_url = text_trim(json_text(json, "ResponseURL"));
    event->physical_id = json_text(json, "PhysicalResourceId");
    event->owner = owner_of(json_text(json, "StackId"), json_text(json, "LogicalResourceId"));
    event->old_properties = json_get(json, "OldResourceProperties");
    event->issued = issue_time(event->response_url);
    event->service_timeout = service_timeout(json);
    secrets_add(text_field(event->response_url, '?', 1));

    if (!read_request_type(json_text(json, "RequestType"), &event->type))
        event->flaw = error_new("The event's RequestType must be Create, Update or Delete.");
    for (const char *const *name = TEXTS("StackId", "LogicalResourceId", "RequestId"); *name; name++)
        if (!*json_text(json, *name))
            event->flaw = error_new("The event has no %s.", *name);
}

static void read_terraform(struct event *event)
{
    const cJSON *json = event->json;
    const char *owner = text_trim(json_text(json, "Owner"));
    const char *old_owner = text_trim(json_text(json, "tf.prev_input.Owner"));
    event->source = EVENT_TERRAFORM;
    event->owner = *owner ? owner_of("terraform", owner) : "";
    event->service_timeout = SECONDS(LONGEST_SERVICE_TIMEOUT);

    if (!read_request_type(json_text(json, "tf.action"), &event->type))
        event->flaw = error_new("The input has no tf.action. Set lifecycle_scope = \"CRUD\" on the "
                                "aws_lambda_invocation, and leave terraform_key at its default.");
    if (json_get(json, "Owner") && !cJSON_IsString(json_get(json, "Owner")))
        event->flaw = error_new("Owner must be a string.");
    if (event->type != REQUEST_UPDATE)
        return;
    event->old_properties = json_get(json, "tf.prev_input.ResourceProperties");
    /* With no physical id on this route, the earlier owner stands in for it. */
    event->physical_id = *old_owner ? owner_of("terraform", old_owner) : "";
}

static struct json_reading read_unwrapped(const char *payload, size_t length, int depth)
{
    /* Old properties may be the flawed ones that an Update was refused for. The way back has to be open. */
    struct json_rules rules = {depth, TEXTS("OldResourceProperties", "tf"),
                               .counts_values = depth == ENVELOPE_DEPTH};
    struct json_reading reading = json_read(payload, length, rules);
    if (!json_get(reading.value, "Records"))
        return reading;

    const cJSON *wrapper =
        json_read(payload, length, (struct json_rules){.depth = SNS_DEPTH, .counts_values = true}).value;
    const char *message = json_text(wrapper, "Records.0.Sns.Message");
    return *message ? json_read(message, strlen(message), rules) : reading;
}

static struct event read_to_depth(const char *payload, size_t length, int depth)
{
    bool too_large = length > EVENT_SIZE_LIMIT;
    struct json_reading reading = read_unwrapped(payload, length, too_large ? ENVELOPE_DEPTH : depth);
    struct event event = {
        .json = reading.value,
        .resource_type = json_text(reading.value, "ResourceType"),
        .properties = json_get(reading.value, "ResourceProperties"),
        .physical_id = "",
        .owner = "",
        .response_url = "",
    };

    if (*json_text(event.json, "ResponseURL"))
        read_cloudformation(&event);
    else if (*event.resource_type && !json_get(event.json, "RequestType"))
        read_terraform(&event);
    else
        event.flaw =
            error_new("The event %s.", event.json ? "is neither a CloudFormation request with a ResponseURL "
                                                    "nor a Terraform input with a ResourceType"
                                                  : reading.flaw);

    /* What is flawed in a Delete is its properties, for which it is never failed. */
    if (event.flaw || event.type == REQUEST_DELETE)
        return event;
    if (too_large)
        event.flaw = error_new("The event is %zu bytes; the limit is 1 MiB.", length);
    else if (reading.flaw && depth == JSON_DEPTH_LIMIT)
        event.flaw = error_new("The event %s.", reading.flaw);
    return event;
}

struct event event_read(const char *payload, size_t length)
{
    return read_to_depth(payload, length, JSON_DEPTH_LIMIT);
}

struct event event_read_envelope(const char *payload, size_t length)
{
    return read_to_depth(payload, length, ENVELOPE_DEPTH);
}
