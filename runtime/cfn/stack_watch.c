#include "cfn/stack_watch.h"

#include "cfn/stack_reads.h"
#include "state.h"

/* AWS publishes no bound on the lag. A picture is most often old just after the stack has changed. */
#define PATIENCE_WITH_A_YOUNG_EVENT SECONDS(20)
#define PATIENCE SECONDS(3)

struct stack_state {
    enum stack_phase phase;
    enum stack_phase latest_phase; /* what a later read has shown in its place */
    bool was_corrected;
    bool rests_on_one_read;
    enum stack_phase cause_of_deletion; /* whether it takes back a Create, once that has been looked up */
    const char *updated;                /* its LastUpdatedTime when the request began */
    const cJSON *newest;                /* the newest picture so far */
    millis first_read;
    millis known_since; /* when the present phase was made out */
    millis checked;     /* when it was last read */
};

static struct stack_state *stack_state(struct context *context)
{
    static const char *const phases[] = {"Unread",   "Unknown",  "Forward",    "RollingBack", "NotWaiting",
                                         "Deleting", "LivingOn", "OutOfReach", NULL};
    static const struct saved_field fields[] = {
        SAVED_ENUM("phase", struct stack_state, phase, phases),
        SAVED_ENUM("latestPhase", struct stack_state, latest_phase, phases),
        SAVED("corrected", struct stack_state, was_corrected),
        SAVED("oneRead", struct stack_state, rests_on_one_read),
        SAVED_ENUM("causeOfDeletion", struct stack_state, cause_of_deletion, phases),
        SAVED("updated", struct stack_state, updated),
        SAVED("newest", struct stack_state, newest),
        SAVED("firstRead", struct stack_state, first_read),
        SAVED("knownSince", struct stack_state, known_since),
        SAVED("checked", struct stack_state, checked),
        {0},
    };
    return run_state(&context->loop.run,
                     (struct saved_struct){STACK_STATE, sizeof(struct stack_state), fields});
}

enum stack_phase stack_phase(struct context *context)
{
    return stack_state(context)->phase;
}

long stack_phase_age(struct context *context)
{
    /* A hand-over from an earlier release has only the time at which the request began. */
    millis since = stack_state(context)->known_since;
    if (!since)
        since = context->loop.schedule.started;
    return (long)((loop_now(&context->loop) - since) / SECONDS(1));
}

/* The newest picture that there is after one more read. */
static struct reply read_stack(struct context *context)
{
    struct stack_state *state = stack_state(context);
    state->checked = loop_now(&context->loop);
    struct reply stack = stack_describe(&context->loop.aws, context->stack_id);
    if (!stack.body)
        return stack;
    if (!state->newest || !stack_is_older(stack.body, state->newest))
        state->newest = stack_needed_part(stack.body);
    return reply_of(state->newest);
}

/* Pauses for another read, unless the patience that began at `began` has run out. */
static bool pause_to_read_again(struct context *context, millis began, millis patience)
{
    struct loop *loop = &context->loop;
    millis waited = loop_now(loop) - began;
    millis pause = millis_min(SECONDS(1) + waited, SECONDS(4));
    millis left = millis_min(loop->aws.deadline, loop->schedule.hand_over) - loop_now(loop);
    if (waited >= patience || pause > left / 4)
        return false;
    loop->aws.platform->sleep(pause);
    return true;
}

static millis first_patience(const struct context *context)
{
    millis issued = context->event->issued;
    if (issued && loop_now(&context->loop) - issued > MINUTES(1))
        return PATIENCE;
    return PATIENCE_WITH_A_YOUNG_EVENT;
}

static bool is_in_another_account(const struct context *context)
{
    return !text_equal(text_field(context->stack_id, ':', 4),
                       text_field(context->loop.aws.function_arn, ':', 4));
}

static bool is_hidden(const struct error *error)
{
    return error_has_kind(error, ERROR_DENIED) || error_has_code(error, "ValidationError");
}

/* A role may be changing, and a new stack may not be found yet. */
static millis patience_with(const struct context *context, const struct error *refusal)
{
    if (error_has_kind(refusal, ERROR_DENIED) || !context->event->issued)
        return PATIENCE;
    return first_patience(context);
}

static struct reply read_stack_patiently(struct context *context)
{
    millis began = loop_now(&context->loop);
    struct reply stack = read_stack(context);
    if (is_in_another_account(context))
        return stack;
    while (is_hidden(stack.error) && pause_to_read_again(context, began, patience_with(context, stack.error)))
        stack = read_stack(context);
    return stack;
}

typedef struct judgement (*judge)(struct context *context, const cJSON *stack);

/* Judges the newest picture, and reads again for as long as the result is in doubt. */
static enum stack_phase settle(struct context *context, judge judge_picture, millis patience)
{
    const struct stack_state *state = stack_state(context);
    millis began = loop_now(&context->loop);
    struct judgement judgement = judge_picture(context, state->newest);
    while (judgement.is_in_doubt && pause_to_read_again(context, began, patience)) {
        if (read_stack(context).body)
            judgement = judge_picture(context, state->newest);
    }
    return judgement.phase;
}

/* An operation that began before the request was sent is its own, though an old picture showed an earlier
 * one. */
static bool shows_later_operation(struct context *context, const cJSON *stack)
{
    millis updated = stack_time(stack, "LastUpdatedTime");
    const struct stack_state *state = stack_state(context);
    if (state->phase == STACK_UNREAD || text_equal(json_text(stack, "LastUpdatedTime"), state->updated))
        return false;
    return !state->first_read || updated > state->first_read;
}

static struct judgement judge_change(struct context *context, const cJSON *stack)
{
    const struct stack_state *state = stack_state(context);
    if (shows_later_operation(context, stack))
        return (struct judgement){.phase = STACK_NOT_WAITING};
    return phase_of_change(context, stack, (struct prior){state->phase, state->first_read});
}

/* A Delete goes ahead whatever becomes of the reads. */
static enum stack_phase first_phase_of_delete(struct context *context, struct reply stack)
{
    if (error_has_kind(stack.error, ERROR_UNAVAILABLE))
        return STACK_OUT_OF_REACH;
    if (!stack.body)
        return STACK_UNKNOWN;
    return settle(context, phase_of_delete, first_patience(context));
}

static const struct error *read_first_phase(struct context *context)
{
    struct stack_state *state = stack_state(context);
    if (context->event->source != EVENT_CLOUDFORMATION || context->type->is_offline) {
        state->phase = STACK_UNKNOWN;
        return NULL;
    }

    struct reply stack = read_stack_patiently(context);
    if (context->request.type == REQUEST_DELETE) {
        state->phase = first_phase_of_delete(context, stack);
        return NULL;
    }
    if (stack.error && !is_hidden(stack.error))
        return stack.error;
    if (stack.error)
        run_warn(&context->loop.run, "A rollback or a cancel cannot be recognised. %s", stack.error->message);
    if (!stack.body) {
        state->phase = STACK_UNKNOWN;
        return NULL;
    }

    state->phase = settle(context, judge_change, first_patience(context));
    state->first_read = state->checked;
    state->updated = json_text(state->newest, "LastUpdatedTime");
    /* A rollback's Update looks like any other in an old picture, so the events are read before a write. */
    state->rests_on_one_read = context->request.type == REQUEST_UPDATE && state->phase == STACK_FORWARD;
    context->loop.is_known_to_be_wanted = !state->rests_on_one_read && state->phase != STACK_NOT_WAITING;
    return NULL;
}

const struct error *stack_watch_begin(struct context *context)
{
    struct stack_state *state = stack_state(context);
    if (state->phase == STACK_UNREAD) {
        const struct error *error = read_first_phase(context);
        if (error)
            return error;
        state->known_since = loop_now(&context->loop);
    }
    struct request *req = &context->request;
    req->is_rollback = req->type == REQUEST_UPDATE && state->phase == STACK_ROLLING_BACK;
    req->stack_tags = NULL;
    if (state->newest) {
        cJSON *tags = json_list();
        json_push_all(tags, json_get(state->newest, "Tags"));
        req->stack_tags = tags;
    }
    req->operation = state->updated;
    if (state->phase == STACK_UNKNOWN)
        req->operation = text_format("%lld", (long long)context->event->issued);
    return NULL;
}

static bool is_watched(struct context *context)
{
    enum stack_phase phase = stack_phase(context);
    return context->request.type != REQUEST_DELETE && (phase == STACK_FORWARD || phase == STACK_ROLLING_BACK);
}

static enum stack_phase settle_by_events(struct context *context)
{
    millis began = loop_now(&context->loop);
    struct judgement judgement = phase_by_events(context);
    while (judgement.is_in_doubt && pause_to_read_again(context, began, first_patience(context)))
        judgement = phase_by_events(context);
    return judgement.phase;
}

/* The events have shown that the stack does not go forward, so a picture in which it does is an old one. */
static struct judgement judge_against_events(struct context *context, const cJSON *stack)
{
    struct judgement judgement = judge_change(context, stack);
    if (judgement.phase == STACK_FORWARD)
        judgement.is_in_doubt = true;
    return judgement;
}

/* Not knowing is no reason to abandon a deployment, so a read that fails leaves the phase as it was. */
static enum stack_phase read_phase_again(struct context *context)
{
    struct stack_state *state = stack_state(context);
    enum stack_phase witness = STACK_UNKNOWN;
    if (state->rests_on_one_read)
        witness = settle_by_events(context);
    if (witness == STACK_FORWARD)
        state->checked = loop_now(&context->loop);
    else if (!read_stack(context).body)
        return state->phase;

    state->rests_on_one_read = false;
    if (witness == STACK_FORWARD)
        return STACK_FORWARD;
    if (witness == STACK_NOT_WAITING)
        return settle(context, judge_against_events, PATIENCE_WITH_A_YOUNG_EVENT);
    return settle(context, judge_change, PATIENCE);
}

const struct error *stack_watch_check(struct context *context, millis max_age)
{
    static const char cancelled[] = "The request was cancelled: its stack is no longer waiting for it";
    struct stack_state *state = stack_state(context);
    if (state->phase == STACK_NOT_WAITING)
        return error_of(ERROR_CANCELLED, "", text_format("%s.", cancelled));
    if (!is_watched(context))
        return NULL;

    bool is_due = max_age == 0 || loop_now(&context->loop) - state->checked >= max_age;
    if (is_due && state->latest_phase == STACK_UNREAD) {
        enum stack_phase phase = read_phase_again(context);
        bool changes_mind_again = state->was_corrected && phase != STACK_NOT_WAITING;
        if (phase != state->phase && !changes_mind_again)
            state->latest_phase = phase;
    }
    if (state->latest_phase == STACK_UNREAD)
        return NULL;
    const char *status = json_text(state->newest, "StackStatus");
    if (state->latest_phase == STACK_NOT_WAITING)
        return error_of(ERROR_CANCELLED, "", text_format("%s (%s).", cancelled, status));
    return error_of(
        ERROR_CANCELLED, "",
        text_format("The request begins again: it first saw an old picture of its stack, which is in %s.",
                    status));
}

static bool was_misjudged(const struct stack_state *state)
{
    return state->latest_phase != STACK_UNREAD && state->latest_phase != STACK_NOT_WAITING;
}

const struct error *stack_watch_confirm(struct context *context)
{
    const struct stack_state *state = stack_state(context);
    if (!state->rests_on_one_read && !was_misjudged(state))
        return NULL;
    return stack_watch_check(context, 0);
}

bool stack_watch_allows_undo(struct context *context)
{
    const struct stack_state *state = stack_state(context);
    if (state->phase == STACK_UNREAD || state->phase == STACK_NOT_WAITING)
        return false;
    if (state->latest_phase == STACK_NOT_WAITING)
        return state->phase != STACK_ROLLING_BACK;
    return state->latest_phase == STACK_UNREAD || context->loop.aws.has_written;
}

bool stack_watch_correct(struct context *context)
{
    struct stack_state *state = stack_state(context);
    if (!was_misjudged(state))
        return false;
    state->phase = state->latest_phase;
    state->latest_phase = STACK_UNREAD;
    state->updated = json_text(state->newest, "LastUpdatedTime");
    state->known_since = loop_now(&context->loop);
    state->was_corrected = true;
    return true;
}

/* Few Deletes need to know why their stack is being deleted, so that is looked up only when one asks. */
enum stack_phase stack_phase_behind_delete(struct context *context)
{
    struct stack_state *state = stack_state(context);
    if (state->phase != STACK_DELETING || !state->newest)
        return state->phase;
    if (state->cause_of_deletion == STACK_UNREAD)
        state->cause_of_deletion = settle(context, phase_of_stack_deletion, PATIENCE);
    return state->cause_of_deletion;
}
