/* What handler.h offers to a step. */
#include "handler.h"

enum {
    LAST_POLL_SECONDS = 5,
    SECONDS_FOR_A_DENIAL_TO_PASS = 10
};

long request_seconds_in(struct request *req, const char *stopwatch)
{
    if (!json_member(req->state, stopwatch))
        json_set_int(req->state, stopwatch, run_now(req->run));
    return run_now(req->run) - json_int(json_member(req->state, stopwatch), "");
}

const char *request_rollback_obstacle(const struct request *req, struct progress progress)
{
    if (!req->is_rollback)
        return NULL;
    if (progress.kind == PROGRESS_WAITING && run_seconds_left(req->run) <= LAST_POLL_SECONDS)
        return text_format("Time ran out waiting for %s.", progress.waiting_for);
    bool lasts = error_has_kind(progress.error, ERROR_DENIED) || error_has_kind(progress.error, ERROR_FINAL);
    return lasts ? progress.error->message : NULL;
}

bool request_excuse_rollback(struct request *req, struct progress progress, const char *consequence)
{
    const char *obstacle = request_rollback_obstacle(req, progress);
    if (obstacle)
        run_warn(req->run, "%s%s%s", consequence, *consequence ? " " : "", obstacle);
    return obstacle != NULL;
}

struct progress request_outlast_denial(struct request *req, struct progress progress)
{
    if (req->is_rollback && error_has_kind(progress.error, ERROR_DENIED) &&
        request_seconds_in(req, "deniedAt") < SECONDS_FOR_A_DENIAL_TO_PASS &&
        run_seconds_left(req->run) > LAST_POLL_SECONDS)
        return again("AWS to allow the rollback (%s)", progress.error->code);
    return progress;
}
