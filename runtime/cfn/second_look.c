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
};

static struct second_look_state *second_look_state(struct context *context)
{
    static const struct saved_field fields[] = {
        SAVED("doubting", struct second_look_state, is_doubting),
        SAVED("secondPass", struct second_look_state, is_second_pass),
        {0},
    };
    return run_state(&context->loop.run,
                     (struct saved_struct){SECOND_LOOK_STATE, sizeof(struct second_look_state), fields});
}

static bool is_not_found(const struct error *error)
{
    if (!error_has_kind(error, ERROR_FINAL))
        return false;
    return text_contains(error->code, "NotFound") || text_contains(error->code, "DoesNotExist");
}

/* One of our own checks has said no, or AWS has not found something. */
static bool is_refusal(const struct error *error)
{
    return is_not_found(error) || (error_has_kind(error, ERROR_FINAL) && !*error->code);
}

/* The whole time for a change to show, less what has passed, as far as the deadline allows. */
static long seconds_until_it_shows(const struct context *context, long passed)
{
    return smaller_of(SECONDS_FOR_A_CHANGE_TO_SHOW - passed,
                      run_seconds_left(&context->loop.run) - LEAST_SECONDS_LEFT);
}

/* Until every read shows what was written just before the request was sent. It is 0 or less from then on. */
static long seconds_until_earlier_writes_show(struct context *context)
{
    const struct loop *loop = &context->loop;
    return seconds_until_it_shows(context, (long)((loop_now(loop) - loop->schedule.started) / SECONDS(1)));
}

static bool may_miss_reverted_writes(struct context *context)
{
    if (!context->is_early || context->request.old_were_invalid)
        return false;
    enum stack_phase phase = stack_phase_behind_delete(context);
    /* A stack that cannot be read may be too new to be found, and rolling back already. */
    if (phase == STACK_UNKNOWN || phase == STACK_OUT_OF_REACH)
        return context->request.type == REQUEST_DELETE && context->event->source == EVENT_CLOUDFORMATION;
    return phase == STACK_ROLLING_BACK;
}

bool request_may_miss_reverted_writes(struct request *req)
{
    struct context *context = context_of(req);
    context->awaits_later_pass = may_miss_reverted_writes(context);
    return context->awaits_later_pass;
}

/*
 * A rollback follows the writes that it takes back by seconds, so an old read may show nothing to take back.
 * For the same reason, a Delete that wrote nothing may not have seen its resource, or its own tags.
 */
static bool needs_another_pass(struct context *context)
{
    bool is_idle_delete = context->request.type == REQUEST_DELETE && !context->loop.aws.has_written;
    if (stack_phase(context) != STACK_ROLLING_BACK && !is_idle_delete)
        return false;
    return !second_look_state(context)->is_second_pass || may_miss_reverted_writes(context);
}

static struct progress pause_and_look_again(long least_seconds)
{
    return with_pause(again("a second look, since AWS may answer with an old picture"),
                      larger_of(PAUSE_SECONDS, least_seconds));
}

static struct progress begin_another_pass(struct context *context)
{
    second_look_state(context)->is_second_pass = true;
    loop_forget_all_but(&context->loop, TEXTS(STACK_STATE, SECOND_LOOK_STATE));
    if (may_miss_reverted_writes(context))
        return pause_and_look_again(seconds_until_earlier_writes_show(context));
    return pause_and_look_again(PAUSE_SECONDS);
}

struct progress with_second_look(struct context *context, step run_step)
{
    struct loop *loop = &context->loop;
    if (context->type->is_offline)
        return run_step(&context->request);

    context->is_early = seconds_until_earlier_writes_show(context) > 0;
    context->awaits_later_pass = false;
    const cJSON *before = loop_save(loop);
    bool had_written = loop->aws.has_written;
    loop->aws.has_written = false;
    struct progress progress = run_step(&context->request);
    bool step_has_written = loop->aws.has_written;
    loop->aws.has_written = had_written || step_has_written;

    bool was_doubting = second_look_state(context)->is_doubting;
    bool believes_refusal = was_doubting && !context->is_early;
    second_look_state(context)->is_doubting = false;
    if (is_done(progress) && context->awaits_later_pass)
        return begin_another_pass(context);
    if (run_seconds_left(&loop->run) < LEAST_SECONDS_LEFT)
        return progress;

    if (is_refusal(progress.error) && !believes_refusal && !step_has_written) {
        run_note(&loop->run, "Not believed yet: %s", progress.error->message);
        /* What the step concluded from the same reads, its warnings too, is no more to be trusted. */
        loop_restore(loop, before);
        second_look_state(context)->is_doubting = true;
        /* What is not found may be something that this request itself has just made. */
        if (is_not_found(progress.error) && !was_doubting)
            return pause_and_look_again(seconds_until_it_shows(context, 0));
        return pause_and_look_again(seconds_until_earlier_writes_show(context));
    }
    if (is_done(progress) && needs_another_pass(context))
        return begin_another_pass(context);
    return progress;
}
