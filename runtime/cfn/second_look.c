#include "cfn/second_look.h"

#include "cfn/stack_watch.h"
#include "numbers.h"
#include "state.h"
#include "steps/saved_state.h"

#define SECOND_LOOK_STATE "secondLook"

enum {
    PAUSE_SECONDS = 3,
    LEAST_SECONDS_LEFT = 20
};

struct second_look_state {
    bool is_doubting; /* the last step's refusal has not been believed yet */
    bool is_second_pass;
    long rollback_began;
};

static struct second_look_state *second_look_state(struct context *context)
{
    static const struct saved_field fields[] = {
        SAVED("doubting", struct second_look_state, is_doubting),
        SAVED("secondPass", struct second_look_state, is_second_pass),
        SAVED("rollbackBegan", struct second_look_state, rollback_began),
        {0},
    };
    return run_state(&context->loop.run,
                     (struct saved_struct){SECOND_LOOK_STATE, sizeof(struct second_look_state), fields});
}

/* One of our own checks has said no, or AWS has not found something. */
static bool is_refusal(struct progress progress)
{
    if (!error_has_kind(progress.error, ERROR_FINAL))
        return false;
    const char *code = progress.error->code;
    return !*code || text_contains(code, "NotFound") || text_contains(code, "DoesNotExist");
}

/*
 * A rollback follows the writes that it takes back by seconds, so an old read may show nothing to take back.
 * For the same reason, a Delete that wrote nothing may not have seen its resource, or its own tags.
 */
static bool needs_second_pass(struct context *context)
{
    if (stack_phase(context) == STACK_ROLLING_BACK)
        return true;
    return context->request.type == REQUEST_DELETE && !context->loop.aws.has_written;
}

/* Until every read shows the writes that a rollback takes back. It is 0 or less from then on. */
static long seconds_until_reverted_writes_show(struct context *context)
{
    if (stack_phase(context) != STACK_ROLLING_BACK || context->request.old_were_invalid)
        return 0;
    const struct run *run = &context->loop.run;
    long age = run_seconds_since(run, &second_look_state(context)->rollback_began);
    return smaller_of(SECONDS_FOR_A_CHANGE_TO_SHOW - age, run_seconds_left(run) - LEAST_SECONDS_LEFT);
}

static struct progress pause_and_look_again(struct context *context)
{
    long seconds = larger_of(PAUSE_SECONDS, seconds_until_reverted_writes_show(context));
    return with_pause(again("a second look, since AWS may answer with an old picture"), seconds);
}

struct progress with_second_look(struct context *context, step run_step)
{
    struct loop *loop = &context->loop;
    if (context->type->is_offline)
        return run_step(&context->request);

    bool is_too_early = seconds_until_reverted_writes_show(context) > 0;
    context->request.may_miss_reverted_writes = is_too_early;
    const cJSON *before = loop_save(loop);
    bool had_written = loop->aws.has_written;
    loop->aws.has_written = false;
    struct progress progress = run_step(&context->request);
    bool step_has_written = loop->aws.has_written;
    loop->aws.has_written = had_written || step_has_written;

    bool believes_refusal = second_look_state(context)->is_doubting && !is_too_early;
    bool is_last_pass = second_look_state(context)->is_second_pass && !is_too_early;
    second_look_state(context)->is_doubting = false;
    if (run_seconds_left(&loop->run) < LEAST_SECONDS_LEFT)
        return progress;

    if (is_refusal(progress) && !believes_refusal && !step_has_written) {
        run_note(&loop->run, "Not believed yet: %s", progress.error->message);
        /* What the step concluded from the same reads, its warnings too, is no more to be trusted. */
        loop_restore(loop, before);
        second_look_state(context)->is_doubting = true;
        return pause_and_look_again(context);
    }
    if (is_done(progress) && needs_second_pass(context) && !is_last_pass) {
        second_look_state(context)->is_second_pass = true;
        loop_forget_all_but(loop, TEXTS(STACK_STATE, SECOND_LOOK_STATE));
        return pause_and_look_again(context);
    }
    return progress;
}
