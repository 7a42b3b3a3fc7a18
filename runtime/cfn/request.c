/* What handler.h offers to a step. */
#include "base/log.h"
#include "base/secrets.h"
#include "cfn/run.h"

enum {
    MOST_WARNINGS = 20,
    LAST_POLL_SECONDS = 5,
    SECONDS_FOR_A_DENIAL_TO_PASS = 10
};

struct progress done(void)
{
    return (struct progress){.kind = PROGRESS_DONE};
}

struct progress done_with(const char *id, const cJSON *attributes)
{
    return (struct progress){.kind = PROGRESS_DONE, .id = id, .attributes = attributes};
}

struct progress failed(const struct error *error)
{
    return (struct progress){.kind = PROGRESS_FAILED, .error = error};
}

struct progress done_unless(const struct error *error)
{
    return error ? failed(error) : done();
}

struct progress again(const char *waiting_for, ...)
{
    va_list arguments;
    va_start(arguments, waiting_for);
    struct progress progress = {.kind = PROGRESS_WAITING,
                                .waiting_for = text_vformat(waiting_for, arguments)};
    va_end(arguments);
    return progress;
}

struct progress look_again(void)
{
    return (struct progress){.kind = PROGRESS_CHANGED};
}

struct progress look_again_unless(const struct error *error)
{
    return error ? failed(error) : look_again();
}

void request_note(struct request *req, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    log_line(LOG_INFO, "%s: %s", req->logical_id, text_vformat(format, arguments));
    va_end(arguments);
}

void request_warn(struct request *req, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *warning = secrets_hide(text_vformat(format, arguments));
    va_end(arguments);

    cJSON *warnings = run_of(req)->warnings;
    if (json_has(warnings, warning))
        return;
    log_line(LOG_WARN, "%s: %s", req->logical_id, warning);
    if (json_count(warnings, "") < MOST_WARNINGS)
        json_push_text(warnings, warning);
}

long request_now(const struct request *req)
{
    return run_now(run_of(req)) / 1000;
}

long request_seconds_in(struct request *req, const char *stopwatch)
{
    if (!json_member(req->state, stopwatch))
        json_set_int(req->state, stopwatch, request_now(req));
    return request_now(req) - json_int(json_member(req->state, stopwatch), "");
}

long request_seconds_left(const struct request *req)
{
    return (run_of(req)->step_deadline - run_now(run_of(req))) / 1000;
}

void request_limit_minutes(struct request *req, long minutes)
{
    struct run *run = run_of(req);
    run->step_deadline = millis_min(run->step_deadline, run->schedule.started + MINUTES(minutes));
}

const char *request_rollback_obstacle(const struct request *req, struct progress progress)
{
    if (!req->is_rollback)
        return NULL;
    if (progress.kind == PROGRESS_WAITING && request_seconds_left(req) <= LAST_POLL_SECONDS)
        return text_format("Time ran out waiting for %s.", progress.waiting_for);
    bool lasts = error_has_kind(progress.error, ERROR_DENIED) || error_has_kind(progress.error, ERROR_FINAL);
    return lasts ? progress.error->message : NULL;
}

bool request_excuse_rollback(struct request *req, struct progress progress, const char *consequence)
{
    const char *obstacle = request_rollback_obstacle(req, progress);
    if (obstacle)
        request_warn(req, "%s%s%s", consequence, *consequence ? " " : "", obstacle);
    return obstacle != NULL;
}

struct progress request_outlast_denial(struct request *req, struct progress progress)
{
    if (req->is_rollback && error_has_kind(progress.error, ERROR_DENIED) &&
        request_seconds_in(req, "deniedAt") < SECONDS_FOR_A_DENIAL_TO_PASS &&
        request_seconds_left(req) > LAST_POLL_SECONDS)
        return again("AWS to allow the rollback (%s)", progress.error->code);
    return progress;
}
