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
    long doubted_at;
    bool is_second_pass;
    bool pass_began_early; /* its later steps do not repeat the work of its first */
};

static struct second_look_state *second_look_state(struct context *context)
{
    static const struct saved_field fields[] = {
        SAVED("doubting", struct second_look_state, is_doubting),
        SAVED("doubtedAt", struct second_look_state, doubted_at),
        SAVED("secondPass", struct second_look_state, is_second_pass),
        SAVED("passBeganEarly", struct second_look_state, pass_began_early),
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

/* Until every read shows a change of that age, as far as the deadline allows. Then 0 or less. */
static long seconds_until_it_shows(const struct context *context, long age)
{
    return smaller_of(SECONDS_FOR_A_CHANGE_TO_SHOW - age,
                      run_seconds_left(&context->loop.run) - LEAST_SECONDS_LEFT);
}

static long seconds_until_earlier_writes_show(struct context *context)
{
    return seconds_until_it_shows(context, stack_phase_age(context));
}

static bool takes_writes_back(struct context *context)
{
    enum stack_phase phase = stack_phase_behind_delete(context);
    /* A Delete whose stack cannot be read may be a rollback's. */
    if (phase == STACK_UNKNOWN || phase == STACK_OUT_OF_REACH)
        return context->request.type == REQUEST_DELETE && context->event->source == EVENT_CLOUDFORMATION;
    return phase == STACK_ROLLING_BACK && !context->request.old_were_invalid;
}

bool request_defer_if_early(struct request *req)
{
    struct context *context = context_of(req);
    context->has_deferred = context->is_early && takes_writes_back(context);
    return context->has_deferred;
}

static struct progress look_again_in(long seconds)
{
    return with_pause(again("a second look, since AWS may answer with an old picture"),
                      larger_of(PAUSE_SECONDS, seconds));
}

/* For how much longer a refusal that has been seen before may come from an old picture. */
static long seconds_of_doubt(struct context *context, const struct error *refusal)
{
    /* What is not found may be something that this request itself has just made. */
    if (is_not_found(refusal))
        return seconds_until_it_shows(context,
                                      run_now(&context->loop.run) - second_look_state(context)->doubted_at);
    if (context->is_early)
        return larger_of(seconds_until_earlier_writes_show(context), 1);
    return 0;
}

/* Drops what the step concluded from the same reads, its warnings too, by going back to `before`. */
static struct progress doubt(struct context *context, const struct error *refusal, const cJSON *before)
{
    struct loop *loop = &context->loop;
    loop_restore(loop, before);
    struct second_look_state *state = second_look_state(context);
    if (state->is_doubting)
        return look_again_in(seconds_of_doubt(context, refusal));
    run_note(&loop->run, "Not believed yet: %s", refusal->message);
    state->is_doubting = true;
    state->doubted_at = run_now(&loop->run);
    return look_again_in(PAUSE_SECONDS);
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
    const struct second_look_state *state = second_look_state(context);
    return !state->is_second_pass || (state->pass_began_early && takes_writes_back(context));
}

/* The second pass comes soon, since most lags are short. A third waits for the longest. */
static struct progress begin_another_pass(struct context *context)
{
    bool was_second_pass = second_look_state(context)->is_second_pass;
    second_look_state(context)->is_second_pass = true;
    second_look_state(context)->pass_began_early = false;
    loop_forget_all_but(&context->loop, TEXTS(STACK_STATE, SECOND_LOOK_STATE));
    if (was_second_pass)
        return look_again_in(seconds_until_earlier_writes_show(context));
    return look_again_in(PAUSE_SECONDS);
}

struct progress with_second_look(struct context *context, step run_step)
{
    struct loop *loop = &context->loop;
    if (context->type->is_offline)
        return run_step(&context->request);

    context->is_early = seconds_until_earlier_writes_show(context) > 0;
    context->has_deferred = false;
    if (context->is_early)
        second_look_state(context)->pass_began_early = true;
    const cJSON *before = loop_save(loop);
    bool had_written = loop->aws.has_written;
    loop->aws.has_written = false;
    struct progress progress = run_step(&context->request);
    bool step_has_written = loop->aws.has_written;
    loop->aws.has_written = had_written || step_has_written;

    bool has_time = run_seconds_left(&loop->run) >= LEAST_SECONDS_LEFT;
    if (has_time && is_refusal(progress.error) && !step_has_written) {
        if (!second_look_state(context)->is_doubting || seconds_of_doubt(context, progress.error) > 0)
            return doubt(context, progress.error, before);
    }
    second_look_state(context)->is_doubting = false;
    if (context->has_deferred && error_is_lasting(progress.error))
        return look_again_in(seconds_until_earlier_writes_show(context));
    if (is_done(progress) && (context->has_deferred || (has_time && needs_another_pass(context))))
        return begin_another_pass(context);
    return progress;
}
