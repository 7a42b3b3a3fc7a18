#include "cfn/answer.h"

#include <string.h>

#include "aws/endpoint.h"
#include "base/encoding.h"

enum {
    MOST_ATTEMPTS = 12,
    LONGEST_ID = 1024
};

/* Escaping makes the printed size of a text hard to predict, so the longest that fits is searched for. */
static const char *print_cutting(cJSON *body, cJSON *holder, const char *member)
{
    const char *whole = json_text(holder, member);
    const char *best = json_print(body);
    if (strlen(best) <= ANSWER_SIZE_LIMIT)
        return best;

    best = NULL;
    size_t low = 0;
    size_t high = *whole ? strnlen(whole, ANSWER_SIZE_LIMIT) + 1 : 0;
    while (low < high) {
        size_t length = (low + high) / 2;
        json_set_text(holder, member, text_shorten(whole, length));
        const char *printed = json_print(body);
        if (strlen(printed) <= ANSWER_SIZE_LIMIT) {
            best = printed;
            low = length + 1;
        } else {
            high = length;
        }
    }
    return best;
}

/* A field that is too long to echo did not come from CloudFormation; cutting it keeps the answer's shape. */
static void echo(cJSON *body, const char *name, const char *text, size_t longest_printed)
{
    text = utf8_repair(text);
    for (size_t limit = longest_printed; strlen(json_print(json_string(text))) > longest_printed + 2;
         limit /= 2)
        text = text_shorten(text, limit);
    json_set_text(body, name, text);
}

const char *answer_body(const struct event *event, struct verdict verdict)
{
    bool success = verdict.kind == VERDICT_SUCCESS;
    cJSON *body = json_of("Status", success ? "SUCCESS" : "FAILED");
    /* An empty id would make CloudFormation show its own complaint instead of the Reason. */
    echo(body, "PhysicalResourceId", text_or(verdict.id, "cfn-bluegreen:none"), (size_t)2 * LONGEST_ID);
    for (const char *const *name = TEXTS("StackId", "RequestId", "LogicalResourceId"); *name; name++)
        echo(body, *name, json_text(event->json, *name), 512);

    if (!success) {
        /* One control character in a Reason makes every later read of the stack's events fail. */
        const char *reason = text_escape_controls(text_or(verdict.reason, "No reason was given."));
        json_set_text(body, "Reason", utf8_repair(reason));
        return print_cutting(body, body, "Reason");
    }
    const char *printed = print_cutting(body, json_set(body, "Data", verdict.data), "Warnings");
    return printed
               ? printed
               : answer_body(
                     event,
                     verdict_failed(
                         event,
                         "The attributes do not fit CloudFormation's limit of 4,096 bytes for a response.",
                         true));
}

const struct error *answer_check_url(const char *url)
{
    if (text_starts_with(url, "https://") || (text_starts_with(url, "http://") && endpoint_is_emulated()))
        return NULL;
    return error_new("The event's ResponseURL must be https, so the request was not carried out.");
}

static bool is_worth_retrying(const struct http_response *response)
{
    if (response->outcome != HTTP_ANSWERED)
        return response->outcome != HTTP_HOPELESS;
    return response->status >= 500 || response->status == 429 || response->status == 408 ||
           text_contains(response->body, "<Code>RequestTimeout</Code>");
}

const struct error *answer_deliver(const struct platform *platform, const char *url, const char *body,
                                   millis deadline)
{
    for (int attempt = 1;; attempt++) {
        /* Half of what is left, so that one silent connection cannot use up the chance of another. */
        millis timeout = millis_min((deadline - platform->now()) / 2, SECONDS(10));
        struct http_response response =
            platform->send(&(struct http_request){"PUT", url, NULL, body, timeout > 500 ? timeout : 500});
        if (response.outcome == HTTP_ANSWERED && response.status / 100 == 2)
            return NULL;

        millis pause = millis_min(backoff(attempt), (deadline - platform->now()) / 4);
        if (!is_worth_retrying(&response) || attempt == MOST_ATTEMPTS || pause < 25)
            return error_new("The answer could not be delivered to CloudFormation: %s.",
                             response.outcome == HTTP_ANSWERED ? text_format("HTTP %ld", response.status)
                                                               : response.problem);
        platform->sleep(pause);
    }
}
