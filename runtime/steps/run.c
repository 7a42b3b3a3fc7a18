/* What step.h offers to a step: the log, the clock and the deadline. */
#include <string.h>

#include "base/log.h"
#include "base/secrets.h"
#include "state.h"
#include "steps/loop.h"

enum {
    MOST_WARNINGS = 20,
    SECONDS_TO_REPORT = 4
};

void run_note(struct run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_line(LOG_INFO, "%s: %s", loop_of(run)->name, text_vformat(format, arguments));
    va_end(arguments);
}

/* A call that fails again has a new request id, which makes it no new warning. */
static const char *up_to_request_id(const char *warning)
{
    const char *id = strstr(warning, " (request id ");
    if (!id)
        return warning;
    return text_slice(warning, (size_t)(id - warning));
}

static bool was_given(const struct loop *loop, const char *warning)
{
    json_each(given, loop->warnings)
        if (text_equal(up_to_request_id(json_text(given, "")), up_to_request_id(warning)))
            return true;
    return false;
}

void run_warn(struct run *run, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *warning = secrets_hide(text_vformat(format, arguments));
    va_end(arguments);

    struct loop *loop = loop_of(run);
    if (was_given(loop, warning))
        return;
    log_line(LOG_WARN, "%s: %s", loop->name, warning);
    if (json_count(loop->warnings, "") < MOST_WARNINGS)
        json_push_text(loop->warnings, warning);
}

struct notice_state {
    cJSON *sent; /* digests of the texts */
};

void run_notify(struct run *run, const char *headline, const char *text)
{
    static const struct saved_field fields[] = {
        SAVED("sent", struct notice_state, sent),
        {0},
    };
    struct notice_state *state =
        run_state(run, (struct saved_struct){"notices", sizeof(struct notice_state), fields});
    const struct work *work = &loop_of(run)->work;
    const char *digest = text_digest(text, 12);
    if (!work->notify || json_has(state->sent, digest))
        return;
    json_push_text(state->sent, digest);
    work->notify(work->subject, headline, text);
}

long run_now(const struct run *run)
{
    return loop_now(loop_of(run)) / 1000;
}

long run_seconds_since(const struct run *run, long *start)
{
    if (*start == 0)
        *start = run_now(run);
    return run_now(run) - *start;
}

long run_seconds_left(const struct run *run)
{
    const struct loop *loop = loop_of(run);
    return (loop_step_deadline(loop) - loop_now(loop)) / 1000;
}

bool run_may_wait(const struct run *run, long *start, long limit_seconds)
{
    return run_seconds_since(run, start) < limit_seconds && run_seconds_left(run) > SECONDS_TO_REPORT;
}

void run_limit_minutes(struct run *run, long minutes)
{
    struct loop *loop = loop_of(run);
    loop->step.limit = loop->schedule.started + MINUTES(minutes);
}

void run_lift_limit(struct run *run)
{
    loop_of(run)->step.limit = 0;
}

void run_outlast_denials(struct run *run)
{
    loop_of(run)->step.outlasts_denials = true;
}
