#include "fuzzed_aws.h"

#include <stdlib.h>

#include "cfn/engine.h"
#include "cfn/provider.h"
#include "target.h"

enum {
    MOST_CALLS = 48,
    MOST_LINES = 64
};

static const char stack_in_progress[] =
    "DescribeStacks 200 <R><DescribeStacksResult><Stacks><member><StackStatus>UPDATE_IN_PROGRESS"
    "</StackStatus></member></Stacks></DescribeStacksResult></R>";

static struct world {
    millis clock;
    const char *lines[MOST_LINES]; /* NULL once used up */
    int calls;
    int answers;
    int hand_overs;
} world;

static int line_from(int position, const char *start)
{
    while (position < MOST_LINES && !text_starts_with(world.lines[position], start))
        position++;
    return position;
}

static const char *empty_success(const char *operation, bool is_json)
{
    return is_json ? "Any 200 {}" : text_format("Any 200 <R><%sResult/></R>", operation);
}

static const char *next_line_for(const char *operation, bool is_json)
{
    const char *start = text_format("%s ", operation);
    int position = line_from(0, start);
    if (position == MOST_LINES)
        return text_starts_with(stack_in_progress, start) ? stack_in_progress
                                                          : empty_success(operation, is_json);
    const char *line = world.lines[position];
    if (line_from(position + 1, start) < MOST_LINES)
        world.lines[position] = NULL;
    return line;
}

static struct http_response answered(long status, const char *body)
{
    return (struct http_response){HTTP_ANSWERED, .status = status, .body = body, .length = strlen(body)};
}

static struct http_response reply_to(const struct http_request *request)
{
    const char *target = text_after_last(json_text(request->headers, "x-amz-target"), '.');
    const char *operation = text_or(target, text_field(text_field(request->body, '&', 0), '=', 1));
    char *body = NULL;
    long status = strtol(strchr(next_line_for(operation, *target != '\0'), ' '), &body, 10);
    return status ? answered(status, text_trim(body))
                  : (struct http_response){HTTP_BROKEN, .problem = "broken"};
}

static struct http_response send_fuzzed(const struct http_request *request)
{
    require(request->timeout > 0);
    if (text_equal(request->method, "PUT")) {
        world.answers++;
        return answered(200, "");
    }
    if (json_get(request->headers, "x-amz-invocation-type")) {
        require(!event_read(request->body, strlen(request->body)).flaw);
        world.hand_overs++;
        return answered(202, "");
    }
    if (++world.calls > MOST_CALLS)
        return (struct http_response){HTTP_HOPELESS, .problem = "enough calls"};
    return reply_to(request);
}

static millis read_clock(void)
{
    return world.clock;
}

static void move_clock(millis duration)
{
    require(duration > 0);
    world.clock += duration;
}

static const struct platform platform = {send_fuzzed, read_clock, move_clock};

static struct work_report work(const struct invocation *invocation, millis deadline)
{
    require(deadline <= invocation->deadline);
    const char *verdict = verdict_print(engine_run(&platform, resource_types, invocation));
    require(world.clock <= deadline || world.clock == invocation->started);
    return (struct work_report){.text = verdict};
}

const cJSON *serve_fuzzed(const char *payload, size_t length, const char *replies)
{
    world = (struct world){.clock = SECONDS(1700000000)};
    char *rest = text_slice(replies, strlen(replies));
    for (int i = 0; i < MOST_LINES; i++)
        world.lines[i] = strsep(&rest, "\n");

    /* So short a timeout brings a hand-over within reach of a few calls. */
    struct invocation invocation = {
        .request_id = "invocation-1",
        .function_arn = "arn:aws:lambda:us-east-1:123456789012:function:provider",
        .trace_id = "",
        .started = world.clock,
        .deadline = world.clock + SECONDS(20),
        .payload = payload,
        .length = length,
    };
    struct invocation_result result = provider_serve(&platform, work, &invocation);
    require(!result.response != !result.error);
    require(world.answers + world.hand_overs <= 1);

    struct event event = event_read(payload, length);
    if (event.source == EVENT_CLOUDFORMATION && text_starts_with(event.response_url, "https://"))
        require(world.answers + world.hand_overs == 1 && !result.error);
    return world.answers ? require_sound_answer(result.response) : NULL;
}
