#include "cfn/notification.h"

#include <stdlib.h>

#include "aws/client.h"
#include "base/encoding.h"
#include "base/log.h"
#include "base/secrets.h"

#define LONGEST_DELAY SECONDS(3)
#define LEFT_FOR_LAMBDA 500

enum {
    LONGEST_NAME = 34,
    LONGEST_TEXT = 16384
};

/* SNS refuses a subject that is not printable ASCII, or has 100 characters. */
static const char *subject_of(const struct event *event, const char *headline)
{
    const char *resource = percent_encode(event_logical_id(event), "");
    const char *stack = percent_encode(text_or(event_stack_name(event), "Terraform"), "");
    return text_format("%s in %s %s", text_shorten(resource, LONGEST_NAME), text_shorten(stack, LONGEST_NAME),
                       headline);
}

static const char *message_of(const struct invocation *invocation, const struct event *event,
                              const char *text)
{
    const char *stack = text_or(json_text(event->json, "StackId"), "none");
    const char *message = text_format(
        "%s\n\nStack:    %s\nResource: %s (%s)\nRequest:  %s\nLog:      function %s, request %s\n",
        text_shorten(secrets_hide(text), LONGEST_TEXT), text_escape_controls(stack),
        text_escape_controls(event_logical_id(event)), text_escape_controls(event->resource_type),
        event_request_name(event), text_field(invocation->function_arn, ':', 6), invocation->request_id);
    return utf8_repair(message);
}

void notify(const struct platform *platform, const struct invocation *invocation, const struct event *event,
            const char *headline, const char *text)
{
    const char *topic = text_trim(text_or(getenv("NOTIFICATION_TOPIC_ARN"), ""));
    if (!*topic)
        return;

    /* A client of its own, so that this neither counts as the request's write nor stops at its cancel. */
    struct aws aws = aws_from_environment(platform, invocation->function_arn, invocation->trace_id);
    aws.region = text_or(text_field(topic, ':', 3), aws.region);
    aws.deadline = millis_min(platform->now() + LONGEST_DELAY, invocation->deadline - LEFT_FOR_LAMBDA);
    const cJSON *input = json_of("TopicArn", topic, "Subject", subject_of(event, headline), "Message",
                                 message_of(invocation, event, text));
    struct reply published = aws_call(&aws, AWS_SNS, "Publish", input);
    if (published.error)
        log_line(LOG_WARN, "%s: No notification was sent. %s", event_logical_id(event),
                 published.error->message);
}

void notify_of_verdict(const struct platform *platform, const struct invocation *invocation,
                       const struct event *event, struct verdict verdict)
{
    if (verdict.kind == VERDICT_FAILED) {
        notify(platform, invocation, event, "failed", text_escape_controls(verdict.reason));
        return;
    }
    if (verdict.kind != VERDICT_SUCCESS || json_is_empty(verdict.warnings))
        return;
    struct buffer text = {0};
    json_each(warning, verdict.warnings)
        buffer_add_item(&text, "\n\n", text_escape_controls(json_text(warning, "")));
    notify(platform, invocation, event, "succeeded with warnings", buffer_text(&text));
}
