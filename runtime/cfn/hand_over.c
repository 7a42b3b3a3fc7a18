#include "cfn/hand_over.h"

#include "base/encoding.h"

static const char *const moods[] = {"Unread",     "Unknown",  "Forward",  "RollingBack",
                                    "NotWaiting", "Deleting", "LivingOn", "OutOfReach"};

cJSON *run_save(const struct run *run)
{
    cJSON *saved = json_object();
    json_set_int(saved, "Version", HAND_OVER_VERSION);
    json_set_int(saved, "Hop", run->schedule.hop + 1);
    json_set_int(saved, "Started", run->schedule.started);
    json_set_int(saved, "Ends", run->schedule.ends);
    json_set_text(saved, "Stack", moods[run->stack_mood]);
    json_set_text(saved, "StackUpdated", run->stack_updated);
    json_set_int(saved, "StackChecked", run->stack_checked);
    json_set_flag(saved, "HasWritten", run->aws.has_written);
    json_set_int(saved, "Polls", run->polls);
    json_set_int(saved, "UnsureWrites", run->unsure_writes);
    json_set_text(saved, "WaitingFor", run->waiting_for);
    json_set(saved, "Warnings", run->warnings);
    json_set(saved, "State", run->request.state);
    if (run->outage_began)
        json_set_int(saved, "OutageBegan", run->outage_began);
    if (run->request.failure) {
        json_set_text(saved, "Failure", run->request.failure->message);
        json_set_flag(saved, "Cancelled", run->request.failure->kind == ERROR_CANCELLED);
        if (run->request.failure->kind != ERROR_CANCELLED && run->request.failure->kind != ERROR_FINAL)
            json_set_flag(saved, "OutOfReach", true);
    }
    return saved;
}

static enum stack_mood mood_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(moods); i++)
        if (text_equal(name, moods[i]))
            return (enum stack_mood)i;
    return STACK_UNREAD;
}

const struct error *run_restore(struct run *run, const cJSON *saved)
{
    const cJSON *state = json_get(saved, "State");
    const cJSON *warnings = json_get(saved, "Warnings");
    enum error_kind kind = json_flag(saved, "Cancelled") ? ERROR_CANCELLED : ERROR_FINAL;
    if (json_flag(saved, "OutOfReach"))
        kind = ERROR_UNAVAILABLE;

    run->stack_mood = mood_named(json_text(saved, "Stack"));
    run->stack_updated = json_text(saved, "StackUpdated");
    run->stack_checked = json_int(saved, "StackChecked");
    run->aws.has_written = json_flag(saved, "HasWritten");
    run->polls = json_int(saved, "Polls");
    run->unsure_writes = json_int(saved, "UnsureWrites");
    run->outage_began = json_int(saved, "OutageBegan");
    run->waiting_for = json_text(saved, "WaitingFor");
    run->warnings = cJSON_IsArray(warnings) ? json_copy(warnings) : json_list();
    run->request.state = cJSON_IsObject(state) ? json_copy(state) : json_object();
    run->request.failure =
        json_get(saved, "Failure") ? error_of(kind, "", json_text(saved, "Failure")) : NULL;

    if (saved && json_int(saved, "Version") != HAND_OVER_VERSION)
        return error_new("The request was begun by a release of cfn-bluegreen whose hand-over format (%ld) "
                         "this one does not know. Update the stack again.",
                         json_int(saved, "Version"));
    return NULL;
}

/* It refers to the event's members: a copy of the largest event would not fit in memory. */
static const char *payload_of(const struct run *run)
{
    cJSON *event = json_object();
    json_each(member, run->event->json)
        cJSON_AddItemReferenceToObject(event, member->string, (cJSON *)member);
    json_set(event, HAND_OVER_MEMBER, run_save(run));
    return utf8_repair(json_print(event));
}

const struct error *hand_over(struct run *run)
{
    struct aws unguarded = run->aws;
    unguarded.before_write = NULL;
    /* Should it be refused, a part of the time is left for a step of undoing. */
    millis allowed = (run->schedule.calls_end - run->schedule.hand_over) * 2 / 3;
    unguarded.deadline = millis_min(run_now(run) + allowed, run->schedule.hand_over_ends);
    return aws_call(&unguarded, AWS_LAMBDA, "Invoke",
                    json_of("FunctionName", unguarded.function_arn, "Payload", payload_of(run)))
        .error;
}
