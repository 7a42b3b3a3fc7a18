#include "cfn/stack_reads.h"

#include <stdlib.h>
#include <time.h>

millis stack_time(const cJSON *node, const char *member)
{
    struct tm utc = {0};
    const char *fraction = strptime(json_text(node, member), "%Y-%m-%dT%H:%M:%S", &utc);
    if (!fraction)
        return 0;
    millis time = SECONDS(timegm(&utc));
    if (*fraction == '.')
        time += strtol(text_format("%.3s", text_format("%s00", text_field(fraction + 1, 'Z', 0))), NULL, 10);
    return time;
}

/* Within one operation a status never returns to an earlier stage. A failed rollback can be continued. */
static int stage_of(const cJSON *stack)
{
    const char *status = json_text(stack, "StackStatus");
    if (text_equal(status, "REVIEW_IN_PROGRESS"))
        return 0;
    if (text_is_one_of(status, TEXTS("CREATE_IN_PROGRESS", "UPDATE_IN_PROGRESS")))
        return 1;
    if (text_starts_with(status, "DELETE"))
        return 4;
    if (text_contains(status, "ROLLBACK_COMPLETE"))
        return 3;
    return 2;
}

bool stack_is_older(const cJSON *stack, const cJSON *other)
{
    millis updated = stack_time(stack, "LastUpdatedTime");
    millis other_updated = stack_time(other, "LastUpdatedTime");
    if (updated != other_updated)
        return updated < other_updated;
    return stage_of(stack) < stage_of(other);
}

const cJSON *stack_needed_part(const cJSON *stack)
{
    cJSON *part = json_object();
    for (const char *const *name = TEXTS("StackId", "RootId", "StackStatus", "LastUpdatedTime",
                                         "DisableRollback", "DeploymentConfig", "Tags");
         *name; name++)
        json_set(part, *name, json_get(stack, *name));
    return part;
}

struct reply stack_describe(struct aws *aws, const char *stack_id)
{
    const cJSON *input = json_of("StackName", stack_id);
    return reply_part(aws_call(aws, AWS_CLOUDFORMATION, "DescribeStacks", input), "Stacks.0");
}

struct reply stack_describe_resource(struct aws *aws, const char *stack_id, const char *logical_id)
{
    const cJSON *input = json_of("StackName", stack_id, "LogicalResourceId", logical_id);
    return reply_part(aws_call(aws, AWS_CLOUDFORMATION, "DescribeStackResource", input),
                      "StackResourceDetail");
}

static bool is_wanted_event(const cJSON *event, const char *stack_id, bool (*is_wanted)(const char *))
{
    return json_is(event, "PhysicalResourceId", stack_id) && is_wanted(json_text(event, "ResourceStatus"));
}

/* A stack keeps the events of its whole life, so the pages are read only as far as needed. */
static struct reply events_until(struct aws *aws, const char *stack_id, bool (*is_wanted)(const char *),
                                 millis since)
{
    cJSON *input = json_of("StackName", stack_id);
    cJSON *events = json_list();
    for (;;) {
        struct reply page = aws_call(aws, AWS_CLOUDFORMATION, "DescribeStackEvents", input);
        if (page.error)
            return page;
        json_each(event, json_get(page.body, "StackEvents")) {
            if (stack_time(event, "Timestamp") < since)
                return reply_of(events);
            json_push(events, event);
            if (is_wanted_event(event, stack_id, is_wanted))
                return reply_of(events);
        }
        const char *token = json_text(page.body, "NextToken");
        if (!*token || json_is(input, "NextToken", token))
            return reply_of(events);
        json_set_text(input, "NextToken", token);
    }
}

struct reply stack_find_event(struct aws *aws, const char *stack_id, bool (*is_wanted)(const char *),
                              millis since)
{
    struct reply events = events_until(aws, stack_id, is_wanted, since);
    json_each(event, events.body)
        if (is_wanted_event(event, stack_id, is_wanted))
            return reply_of(event);
    return reply_error(events.error);
}

static bool begins_update(const char *status)
{
    return text_equal(status, "UPDATE_IN_PROGRESS");
}

struct reply stack_events_of_update(struct aws *aws, const char *stack_id)
{
    return events_until(aws, stack_id, begins_update, 0);
}

static bool is_any_status(const char *status)
{
    return *status;
}

struct reply stack_latest_events(struct aws *aws, const char *stack_id, millis since)
{
    return events_until(aws, stack_id, is_any_status, since);
}
