#include "cfn/schedule.h"

static millis answer_reserve(millis span)
{
    return millis_min(SECONDS(10), span / 10);
}

static millis hand_over_reserve(millis span)
{
    return 2 * answer_reserve(span) + millis_min(SECONDS(30), span / 5);
}

/* The event may have queued for a while. A date that would leave no time at all is not believed. */
static millis request_start(const struct event *event, millis now)
{
    millis age = now - event->issued;
    return age > 0 && age < event->service_timeout * 9 / 10 ? event->issued : now;
}

static struct schedule first_schedule(const struct event *event, const struct invocation *invocation)
{
    millis span = invocation->deadline - invocation->started;
    millis started = request_start(event, invocation->started);
    millis chain_ends = invocation->started + (MOST_INVOCATIONS - 1) * (span - hand_over_reserve(span));
    return (struct schedule){.started = started,
                             .ends = millis_min(started + event->service_timeout, chain_ends)};
}

static struct schedule carried_schedule(const cJSON *carried)
{
    long hop = json_int(carried, "Hop");
    return (struct schedule){
        .hop = hop > 0 && hop < MOST_INVOCATIONS ? (int)hop : MOST_INVOCATIONS,
        .started = json_int(carried, "Started"),
        .ends = json_int(carried, "Ends"),
    };
}

struct schedule schedule_of(const struct event *event, const struct invocation *invocation)
{
    struct schedule schedule = carried_schedule(json_get(event->json, HAND_OVER_MEMBER));
    if (schedule.ends <= schedule.started)
        schedule = first_schedule(event, invocation);
    if (event->source == EVENT_TERRAFORM || schedule.hop >= MOST_INVOCATIONS - 1)
        schedule.ends = millis_min(schedule.ends, invocation->deadline);

    millis span = invocation->deadline - invocation->started;
    millis whole = schedule.ends - schedule.started;
    millis reserve = answer_reserve(millis_min(span, whole > 0 ? whole : span));
    schedule.is_cut_short = whole < event->service_timeout;
    schedule.undo_ends = schedule.ends - 5 * reserve / 2;
    schedule.give_up = schedule.undo_ends - millis_min(MINUTES(5), whole / 5);
    schedule.longest_outage = millis_min(MINUTES(5), whole / 10);

    /* A hand-over that arrives too late still gets a moment, to say what was being waited for. */
    millis last =
        schedule.ends > invocation->started + 4 * reserve ? schedule.ends : invocation->started + 4 * reserve;
    last = millis_min(last, invocation->deadline);
    schedule.hand_over =
        schedule.ends > invocation->deadline ? invocation->deadline - hand_over_reserve(span) : NEVER;
    schedule.calls_end = last - 2 * reserve;
    schedule.hand_over_ends = last - 5 * reserve / 4;
    schedule.worker_ends = last - reserve;
    return schedule;
}
