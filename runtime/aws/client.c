/* One call: signing, sending and retrying. */
#include "aws/client.h"

#include <stdlib.h>
#include <string.h>

#include "aws/endpoint.h"
#include "aws/wire.h"
#include "base/encoding.h"
#include "base/log.h"

enum {
    MOST_ATTEMPTS = 9
};
#define LONGEST_ATTEMPT SECONDS(15)
#define SHORTEST_PAUSE 50
#define SHORTEST_THROTTLED_PAUSE SECONDS(1)
#define LONGEST_THROTTLED_PAUSE SECONDS(8)

/* Why an attempt failed, as far as trying again is concerned. */
enum setback {
    NO_SETBACK,
    NOT_SERVED,
    MAYBE_SERVED
};

struct aws aws_from_environment(const struct platform *platform, const char *function_arn,
                                const char *trace_id)
{
    return (struct aws){
        .platform = platform,
        .credentials = {getenv("AWS_ACCESS_KEY_ID"), getenv("AWS_SECRET_ACCESS_KEY"),
                        getenv("AWS_SESSION_TOKEN")},
        .region = text_or(getenv("AWS_REGION"), text_or(getenv("AWS_DEFAULT_REGION"), "")),
        .function_arn = function_arn,
        .trace_id = trace_id,
    };
}

const char *aws_arn(const struct aws *aws, const char *service, const char *resource)
{
    return text_format("arn:%s:%s:%s:%s:%s", text_field(aws->function_arn, ':', 1), service, aws->region,
                       text_field(aws->function_arn, ':', 4), resource);
}

static const struct error *check_settings(const struct aws *aws)
{
    if (!*aws->region || aws->region[strspn(aws->region, "abcdefghijklmnopqrstuvwxyz0123456789-")])
        return error_new("The provider function has no usable AWS_REGION.");
    if (!text_or(aws->credentials.key_id, NULL) || !text_or(aws->credentials.secret, NULL))
        return error_new(
            "The provider function has no credentials: AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY "
            "must be set. SnapStart, which supplies them another way, is not supported.");
    return NULL;
}

static bool is_write(const char *operation)
{
    return !text_starts_with(operation, "Describe") && !text_starts_with(operation, "Get") &&
           !text_starts_with(operation, "List") && !text_starts_with(operation, "BatchGet");
}

static struct http_response send_signed(const struct aws *aws, const struct service *service,
                                        const struct endpoint *endpoint, const struct wire_request *wire)
{
    millis now = aws->platform->now();
    const char *path = text_format("%s%s", endpoint->path, wire->path);
    const char *timestamp = sigv4_timestamp(now);
    cJSON *headers = json_copy(wire->headers);
    json_set_text(headers, "host", endpoint->host);
    json_set_text(headers, "x-amz-date", timestamp);
    json_set_text(headers, "x-amz-security-token", text_or(aws->credentials.token, NULL));

    struct sigv4_request to_sign = {"POST",      path,          "",       headers, wire->body,
                                    aws->region, service->name, timestamp};
    json_set_text(headers, "authorization", sigv4_authorization(&to_sign, &aws->credentials));
    if (text_or(aws->trace_id, NULL))
        json_set_text(headers, "x-amzn-trace-id", percent_encode(aws->trace_id, "=;:+&[]{}\"',"));

    millis timeout = millis_min(aws->deadline - now, LONGEST_ATTEMPT);
    if (timeout <= 0)
        return (struct http_response){HTTP_NOT_SENT, .problem = "no time was left for the call"};
    return aws->platform->send(&(struct http_request){"POST", text_format("%s%s", endpoint->origin, path),
                                                      headers, wire->body, timeout});
}

static enum setback setback_of(const struct http_response *response, const struct error *error)
{
    if (!error || response->outcome == HTTP_HOPELESS)
        return NO_SETBACK;
    if (response->outcome == HTTP_NOT_SENT || error->is_throttling)
        return NOT_SERVED;
    if (response->outcome == HTTP_BROKEN || response->status >= 500 || error->kind == ERROR_UNCERTAIN ||
        text_starts_with(error->code, "RequestTimeout"))
        return MAYBE_SERVED;
    return NO_SETBACK;
}

/*
 * Throttling means that others are calling too, as when a stack updates thirty services. A quick retry would
 * only be throttled again, so each comes seconds later, anywhere in a wide span. The span does not grow,
 * since the stack waits for the unluckiest.
 */
static millis pause_after(const struct error *error, int attempt)
{
    if (error->is_throttling)
        return random_between(SHORTEST_THROTTLED_PAUSE, LONGEST_THROTTLED_PAUSE);
    return backoff(attempt);
}

static const struct error *name_the_call(const struct service *service, const char *operation,
                                         const struct error *cause, enum error_kind kind)
{
    return error_restate(cause, kind,
                         text_format("%s:%s failed: %s", service->name, operation, cause->message));
}

/* For a refusal that sending the call again would not change. */
static const struct error *name_the_refusal(const struct aws *aws, const struct service *service,
                                            const char *operation, const struct error *cause)
{
    const struct error *error = name_the_call(service, operation, cause, cause->kind);
    if (aws->is_a_person)
        return error;
    /* The load balancer reports its own lack of access to a target function as the caller's. */
    if (cause->kind != ERROR_DENIED || text_contains(cause->message, "principal does not have permission"))
        return error;
    const char *message = text_format("%s. Check the provider function's role.", error->message);
    if (aws->hooks.may_denial_pass && aws->hooks.may_denial_pass(aws->hooks.context, operation))
        return error_restate(error, ERROR_DENIED_FOR_NOW, message);
    return error_restate(error, ERROR_DENIED, message);
}

static const struct error *objection_to(struct aws *aws, const char *operation)
{
    if (!is_write(operation))
        return NULL;
    if (aws->is_read_only)
        return error_new("%s was not sent, because this command only reads.", operation);
    return aws_clear_to_write(aws);
}

static struct reply reply_in(const struct http_response *response, const struct service *service,
                             const struct endpoint *endpoint, const char *operation)
{
    if (response->outcome != HTTP_ANSWERED)
        return reply_error(error_new("no answer from %s: %s", endpoint->host, response->problem));
    struct reply reply = wire_decode(service, operation, response);
    /* Some proxy's page must not pass for AWS saying that nothing is there. */
    if (!reply.error && !reply.body && !is_write(operation))
        return reply_error(error_of(ERROR_UNCERTAIN, "", "the reply holds no result"));
    return reply;
}

static struct reply call_with_retries(struct aws *aws, int most_attempts, const struct service *service,
                                      const struct endpoint *endpoint, const char *operation,
                                      const cJSON *input)
{
    struct wire_request wire = wire_encode(service, operation, input);
    /* Any hand-over may run twice, so Invoke is the one write that can simply be sent again. */
    bool repeatable = !is_write(operation) || service->protocol == PROTOCOL_REST;

    for (int attempt = 1;; attempt++) {
        const struct error *objection = objection_to(aws, operation);
        if (objection)
            return reply_error(objection);
        struct http_response response = send_signed(aws, service, endpoint, &wire);
        struct reply reply = reply_in(&response, service, endpoint, operation);
        if (is_write(operation) && !error_has_kind(reply.error, ERROR_DENIED))
            aws->has_written = true;
        log_line(LOG_DEBUG, "%s:%s: %s", service->name, operation, reply.error ? reply.error->message : "ok");
        if (!reply.error)
            return reply;

        enum setback setback = setback_of(&response, reply.error);
        millis pause =
            millis_min(pause_after(reply.error, attempt), (aws->deadline - aws->platform->now()) / 2);
        if (setback == NO_SETBACK)
            return reply_error(name_the_refusal(aws, service, operation, reply.error));
        if (setback == MAYBE_SERVED && !repeatable)
            return reply_error(name_the_call(service, operation, reply.error, ERROR_UNCERTAIN));
        if (attempt == most_attempts || pause < SHORTEST_PAUSE)
            return reply_error(name_the_call(service, operation, reply.error, ERROR_UNAVAILABLE));
        aws->platform->sleep(pause);
        if (aws->hooks.after_pause)
            aws->hooks.after_pause(aws->hooks.context);
    }
}

static struct reply call(struct aws *aws, int most_attempts, enum aws_service service, const char *operation,
                         const cJSON *input)
{
    const struct error *error = check_settings(aws);
    if (error)
        return reply_error(error);
    struct endpoint endpoint = endpoint_of(service_of(service), aws->region);
    if (endpoint.error)
        return reply_error(endpoint.error);

    return call_with_retries(aws, most_attempts, service_of(service), &endpoint, operation,
                             input ? input : json_object());
}

struct reply aws_call(struct aws *aws, enum aws_service service, const char *operation, const cJSON *input)
{
    return call(aws, MOST_ATTEMPTS, service, operation, input);
}

struct reply aws_call_once(struct aws *aws, enum aws_service service, const char *operation,
                           const cJSON *input)
{
    struct reply reply = call(aws, 1, service, operation, input);
    /* The step loop always sits out throttling, and always looks again after an uncertain write. */
    if (error_has_kind(reply.error, ERROR_UNAVAILABLE) && !reply.error->is_throttling)
        reply.error = error_restate(reply.error, ERROR_UNCERTAIN, reply.error->message);
    return reply;
}

const struct error *aws_clear_to_write(struct aws *aws)
{
    if (!aws->hooks.before_write)
        return NULL;
    return aws->hooks.before_write(aws->hooks.context);
}
