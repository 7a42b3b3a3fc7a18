#include "lambda/runtime_api.h"

#include "base/arena.h"
#include "base/encoding.h"
#include "base/http.h"
#include "base/log.h"
#include "base/secrets.h"

enum {
    MOST_FAILURES_IN_A_ROW = 3
};

/* A proxy meant for outbound traffic must not capture this link-local API. */
static struct http_client client = {.bypass_proxy = true};

static const char *describe_failure(const struct http_response *response)
{
    return response->outcome == HTTP_ANSWERED ? text_format("HTTP %ld", response->status) : response->problem;
}

static void report(const char *base_url, const cJSON *event_headers, struct invocation_result result)
{
    const char *request_id = percent_encode(json_text(event_headers, "lambda-runtime-aws-request-id"), "");
    cJSON *headers = json_of("content-type", "application/json");
    /* Lambda uses this to refuse a late report from an attempt that has timed out. */
    json_set(headers, "lambda-runtime-invocation-id",
             json_get(event_headers, "lambda-runtime-invocation-id"));

    const char *body = result.response;
    if (result.error) {
        json_set_text(headers, "lambda-runtime-function-error-type", "Function.Failed");
        body = json_print(
            json_of("errorType", "Function.Failed", "errorMessage", utf8_repair(secrets_hide(result.error))));
    }
    const char *url = text_format("%s/%s/%s", base_url, request_id, result.error ? "error" : "response");
    struct http_response response =
        http_send(&client, &(struct http_request){"POST", url, headers, body, SECONDS(10)});
    if (response.outcome != HTTP_ANSWERED || response.status / 100 != 2)
        log_line(LOG_ERROR, "Lambda did not take the invocation's result: %s", describe_failure(&response));
}

static bool serve_next(const char *base_url, invocation_server serve)
{
    /* No timeout: Lambda freezes the process while this waits. */
    struct http_response next =
        http_send(&client, &(struct http_request){.method = "GET", .url = text_format("%s/next", base_url)});
    if (next.outcome != HTTP_ANSWERED || next.status != 200) {
        log_line(LOG_ERROR, "Could not get an event from Lambda: %s", describe_failure(&next));
        return false;
    }

    struct invocation invocation = {
        .request_id = json_text(next.headers, "lambda-runtime-aws-request-id"),
        .function_arn = json_text(next.headers, "lambda-runtime-invoked-function-arn"),
        .trace_id = json_text(next.headers, "lambda-runtime-trace-id"),
        .started = real_platform.now(),
        .deadline = json_int(next.headers, "lambda-runtime-deadline-ms"),
        .payload = next.body,
        .length = next.length,
    };
    log_set_request_id(invocation.request_id);
    report(base_url, next.headers, serve(&invocation));
    return true;
}

void runtime_api_serve(const char *address, invocation_server serve)
{
    const char *base_url = text_format("http://%s/2018-06-01/runtime/invocation", address);
    for (int failures = 0; failures < MOST_FAILURES_IN_A_ROW;) {
        struct arena_mark mark = arena_mark();
        failures = serve_next(base_url, serve) ? 0 : failures + 1;
        secrets_forget();
        arena_release(mark);
    }
}
