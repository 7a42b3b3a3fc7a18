#include "cfn/rollback.h"

#include "cfn/stack_watch.h"
#include "state.h"

enum {
    LAST_POLL_SECONDS = 5
};

struct rollback_state {
    bool has_given_up;
};

static struct rollback_state *rollback_state(struct context *context)
{
    static const struct saved_field fields[] = {
        SAVED("givenUp", struct rollback_state, has_given_up),
        {0},
    };
    return run_state(&context->loop.run,
                     (struct saved_struct){"rollback", sizeof(struct rollback_state), fields});
}

/* What keeps a rollback from its work for good, or NULL. It may be the very thing that failed the Update. */
static const char *obstacle_in(const struct request *req, struct progress progress)
{
    if (!req->is_rollback)
        return NULL;
    if (is_waiting(progress) && run_seconds_left(req->run) <= LAST_POLL_SECONDS)
        return text_format("Time ran out waiting for %s.", progress.waiting_for);
    if (error_is_lasting(progress.error))
        return progress.error->message;
    return NULL;
}

bool rollback_is_blocked(const struct request *req, struct progress progress)
{
    return obstacle_in(req, progress) != NULL;
}

struct progress rollback_may_skip(struct request *req, struct progress progress, const char *consequence)
{
    const char *obstacle = obstacle_in(req, progress);
    if (!obstacle)
        return progress;
    run_warn(req->run, "%s %s", consequence, obstacle);
    return done();
}

struct progress rollback_must_finish(struct request *req, struct progress progress)
{
    if (!is_done(progress))
        context_of(req)->may_not_give_up = true;
    return progress;
}

void rollback_begin_step(struct context *context)
{
    context->may_not_give_up = false;
    /* This covers the Delete that takes back a Create, too. */
    if (stack_phase(context) == STACK_ROLLING_BACK)
        run_outlast_denials(&context->loop.run);
}

struct progress rollback_judge(struct context *context, struct progress progress)
{
    const char *obstacle = obstacle_in(&context->request, progress);
    if (!obstacle || context->may_not_give_up || !context->type->if_rollback_gives_up)
        return progress;
    run_warn(&context->loop.run, "%s %s", context->type->if_rollback_gives_up, obstacle);
    rollback_state(context)->has_given_up = true;
    return failed(error_new("The rollback gives up. %s", obstacle));
}

bool rollback_has_given_up(struct context *context, struct outcome outcome)
{
    if (!rollback_state(context)->has_given_up)
        return false;
    if (!outcome.undo_error)
        return true;
    if (!error_is_lasting(outcome.undo_error))
        return false;
    run_warn(&context->loop.run, "Cleaning up did not finish: %s", outcome.undo_error->message);
    return true;
}
