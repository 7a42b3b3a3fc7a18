#include "script.h"

#include "suite.h"

enum {
    MOST_CUES = 128,
    MOST_CALLS = 8192
};

static const char silence[] = "the operation timed out";

millis script_clock;
struct scripted_stack script_stack;

static struct cue {
    const char *operation; /* NULL once it is used up */
    struct http_response response;
} cues[MOST_CUES];
static size_t cue_count;

/* Copied out of the arena, which the engine resets between steps. */
static struct call calls[MOST_CALLS];
static size_t call_count;

void script_reset(void)
{
    while (call_count > 0) {
        struct call *call = &calls[--call_count];
        free(call->operation);
        free(call->url);
        free(call->headers);
        free(call->body);
    }
    cue_count = 0;
    script_clock = SCRIPT_EPOCH;
    script_stack = (struct scripted_stack){"UPDATE_IN_PROGRESS", "2023-11-14T22:13:00Z"};
}

static struct http_response answered(long status, const char *body)
{
    return (struct http_response){HTTP_ANSWERED, .status = status, .body = body, .length = strlen(body)};
}

void script_response(const char *operation, struct http_response response)
{
    assert_true(cue_count < MOST_CUES);
    cues[cue_count++] = (struct cue){operation, response};
}

void script_reply(const char *operation, long status, const char *body)
{
    script_response(operation, answered(status, quoted(body)));
}

void script_json_error(const char *operation, long status, const char *code, const char *message)
{
    struct http_response response = answered(status, json_print(json_of("__type", code, "message", message)));
    response.headers = json_of("x-amzn-requestid", "aws-request-1");
    script_response(operation, response);
}

void script_xml_error(const char *operation, long status, const char *code)
{
    script_reply(operation, status,
                 text_format("<ErrorResponse><Error><Code>%s</Code><Message>No.</Message></Error>"
                             "<RequestId>aws-request-2</RequestId></ErrorResponse>",
                             code));
}

void script_outage(const char *operation, enum http_outcome outcome)
{
    script_response(operation, (struct http_response){outcome, .problem = "the network is down"});
}

void script_silence(const char *operation)
{
    script_response(operation, (struct http_response){HTTP_BROKEN, .problem = silence});
}

static const char *operation_of(const struct http_request *request)
{
    if (text_equal(request->method, "PUT"))
        return "PUT";
    if (text_contains(request->url, "/invocations"))
        return "Invoke";
    return text_or(text_after_last(json_text(request->headers, "x-amz-target"), '.'),
                   text_field(text_field(request->body, '&', 0), '=', 1));
}

static struct cue *cue_from(size_t position, const char *operation)
{
    for (; position < cue_count; position++)
        if (text_equal(cues[position].operation, operation))
            return &cues[position];
    return NULL;
}

static struct http_response unscripted(const char *operation)
{
    if (text_equal(operation, "DescribeStackEvents"))
        return answered(200, "<Response><DescribeStackEventsResult><StackEvents/>"
                             "</DescribeStackEventsResult></Response>");
    if (!text_equal(operation, "DescribeStacks"))
        return answered(200, "");
    return answered(200, text_format("<Response><DescribeStacksResult><Stacks><member>"
                                     "<StackStatus>%s</StackStatus><LastUpdatedTime>%s</LastUpdatedTime>"
                                     "</member></Stacks></DescribeStacksResult></Response>",
                                     script_stack.status, script_stack.updated));
}

static struct http_response send_scripted(const struct http_request *request)
{
    const char *operation = operation_of(request);
    assert_true(call_count < MOST_CALLS);
    assert_true(request->timeout > 0);
    calls[call_count++] =
        (struct call){strdup(operation), strdup(request->url), strdup(json_print(request->headers)),
                      strdup(request->body), script_clock};

    struct cue *cue = cue_from(0, operation);
    if (!cue)
        return unscripted(operation);
    if (cue_from((size_t)(cue - cues) + 1, operation))
        cue->operation = NULL;
    if (cue->response.problem == silence)
        script_clock += request->timeout;
    return cue->response;
}

static millis read_clock(void)
{
    return script_clock;
}

static void move_clock(millis duration)
{
    assert_true(duration > 0);
    script_clock += duration;
}

const struct platform scripted_platform = {send_scripted, read_clock, move_clock};

long script_count(const char *operation)
{
    long count = 0;
    for (size_t i = 0; i < call_count; i++)
        count += text_equal(calls[i].operation, operation);
    return count;
}

const struct call *script_call(const char *operation, long position)
{
    long wanted = position < 0 ? script_count(operation) + position : position;
    for (size_t i = 0; i < call_count; i++)
        if (text_equal(calls[i].operation, operation) && wanted-- == 0)
            return &calls[i];
    fail_msg("no call %ld of %s", position, operation);
    abort();
}
