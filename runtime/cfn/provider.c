#include "cfn/provider.h"

#include "base/log.h"
#include "cfn/answer.h"
#include "cfn/notification.h"
#include "cfn/schedule.h"

static struct invocation_result function_error(const char *message)
{
    log_line(LOG_ERROR, "%s", message);
    return (struct invocation_result){.error = message};
}

static const char *title_of(const struct event *event)
{
    return text_format("%s: %s of %s", event_logical_id(event), event_request_name(event),
                       event->resource_type);
}

static struct verdict obtain_verdict(const struct event *event, delegate work,
                                     const struct invocation *invocation)
{
    if (event->flaw)
        return verdict_refused(event, event->flaw->message);
    struct work_report report = work(invocation, schedule_of(event, invocation).worker_ends);
    if (report.text)
        return verdict_parse(event, report.text);
    return verdict_failed(event,
                          text_format("The provider's worker %s. See the function's log for request %s.",
                                      report.mishap, invocation->request_id),
                          true);
}

static struct invocation_result answer_cloudformation(const struct platform *platform,
                                                      const struct event *event, struct verdict verdict,
                                                      millis deadline)
{
    if (verdict.kind == VERDICT_HANDED_OVER)
        return (struct invocation_result){.response = json_print(json_of("Status", "HANDED_OVER"))};
    if (verdict.kind == VERDICT_FAILED)
        log_line(LOG_ERROR, "%s failed: %s", title_of(event), verdict.reason);
    else
        log_line(LOG_INFO, "%s succeeded", title_of(event));

    /* Once CloudFormation has an answer this is no function error: Lambda would run the event again. */
    const char *body = answer_body(event, verdict);
    const struct error *undelivered = answer_deliver(platform, event->response_url, body, deadline);
    return undelivered ? function_error(undelivered->message) : (struct invocation_result){.response = body};
}

static struct invocation_result answer_terraform(struct verdict verdict)
{
    if (verdict.kind != VERDICT_SUCCESS)
        return function_error(verdict.reason);
    return (struct invocation_result){.response = json_print(verdict.data ? verdict.data : json_object())};
}

struct invocation_result provider_serve(const struct platform *platform, delegate work,
                                        const struct invocation *invocation)
{
    struct event event = event_read_envelope(invocation->payload, invocation->length);
    if (event.source == EVENT_UNUSABLE)
        return function_error(event.flaw->message);
    log_set_stack(event_stack_name(&event));
    const struct error *bad_url =
        event.source == EVENT_CLOUDFORMATION ? answer_check_url(event.response_url) : NULL;
    if (bad_url)
        return function_error(bad_url->message);

    log_line(LOG_INFO, "%s %s (cfn-bluegreen " CFN_BLUEGREEN_VERSION ")", title_of(&event),
             json_get(event.json, HAND_OVER_MEMBER) ? "continues" : "begins");
    struct verdict verdict = obtain_verdict(&event, work, invocation);
    struct invocation_result result;
    if (event.source == EVENT_CLOUDFORMATION)
        result = answer_cloudformation(platform, &event, verdict, invocation->deadline);
    else
        result = answer_terraform(verdict);
    /* Only now, so that no stack waits for SNS. */
    notify_of_verdict(platform, invocation, &event, verdict);
    return result;
}
