#include "cfn/engine.h"

#include "base/log.h"
#include "cfn/catalogue.h"
#include "cfn/hand_over.h"
#include "cfn/notification.h"
#include "cfn/rollback.h"
#include "cfn/schedule.h"
#include "cfn/second_look.h"
#include "cfn/stack_watch.h"
#include "cfn/validation.h"
#include "steps/saved_state.h"

struct progress done_with(struct request *req, const char *id, const cJSON *attributes)
{
    context_of(req)->id = id;
    context_of(req)->attributes = attributes;
    return done();
}

static const struct error *begin_step(struct context *context)
{
    const struct error *error = stack_watch_begin(context);
    rollback_begin_step(context);
    return error;
}

static struct progress apply(void *subject)
{
    struct context *context = subject;
    const struct error *error = begin_step(context);
    if (error)
        return failed(error);

    struct progress progress = with_second_look(context, context->type->apply);
    if (is_done(progress) || progress.kind == PROGRESS_FAILED) {
        error = stack_watch_confirm(context);
        if (error)
            return failed(error);
    }
    return rollback_judge(context, progress);
}

static struct progress undo(void *subject)
{
    struct context *context = subject;
    const struct error *error = begin_step(context);
    if (error)
        return failed(error);
    return context->type->undo(&context->request);
}

static struct progress remove_resource(void *subject)
{
    struct context *context = subject;
    const struct error *error = begin_step(context);
    if (error)
        return failed(error);
    if (stack_phase(context) != STACK_NOT_WAITING)
        return with_second_look(context, context->type->remove);
    run_note(&context->loop.run, "Nothing is deleted: the event is older than the stack's last update, so "
                                 "what it names may be a successor's");
    return done();
}

static bool has_begun(void *subject)
{
    return stack_watch_allows_undo(subject);
}

static const struct error *cancellation(void *subject, millis max_age)
{
    return stack_watch_check(subject, max_age);
}

/* A failed Delete or rollback leaves the stack stuck. Until its stack is read, any Update may be a rollback.
 */
static bool could_get_stack_stuck(void *subject)
{
    struct context *context = subject;
    if (context->request.type == REQUEST_DELETE || context->request.is_rollback)
        return true;
    return context->request.type == REQUEST_UPDATE && stack_phase(context) == STACK_UNREAD;
}

static const struct error *hand_over(void *subject)
{
    return hand_over_send(subject);
}

static void tell_people(void *subject, const char *headline, const char *text)
{
    const struct context *context = subject;
    notify(context->loop.aws.platform, context->invocation, context->event, headline, text);
}

static struct work work_of(struct context *context)
{
    struct work work = {
        .subject = context,
        .step = apply,
        .has_begun = has_begun,
        .cancellation = cancellation,
        .is_patient = could_get_stack_stuck,
        .hand_over = hand_over,
        .notify = tell_people,
    };
    if (context->request.type == REQUEST_DELETE)
        work.step = remove_resource;
    else if (context->type->undo)
        work.undo = undo;
    return work;
}

static struct verdict succeed(const struct context *context)
{
    struct verdict verdict = {
        .kind = VERDICT_SUCCESS, .id = context->request.id, .warnings = context->loop.warnings};
    if (context->request.type == REQUEST_DELETE)
        return verdict;
    cJSON *data = json_object();
    json_each(attribute, context->attributes)
        json_set(data, attribute->string, attribute);
    if (!context->type->is_offline)
        json_set_text(data, "Warnings", text_escape_controls(json_join(context->loop.warnings, " | ")));
    verdict.id = text_or(context->id, context->request.id);
    verdict.data = data;
    return verdict;
}

static struct verdict fail(const struct context *context, struct outcome outcome)
{
    struct buffer reason = {0};
    buffer_add(&reason, outcome.failure->message);
    if (outcome.undo_error)
        buffer_add_item(&reason, " Cleaning up did not finish: ", outcome.undo_error->message);
    json_each(warning, context->loop.warnings)
        buffer_add_item(&reason, " Warning: ", json_text(warning, ""));
    return verdict_failed(context->event, buffer_text(&reason), context->loop.aws.has_written);
}

/* What is kept for the work that begins again: the stack's phase, and whether anything was written. */
static const cJSON *fresh_start(struct loop *loop)
{
    loop_forget_all_but(loop, TEXTS(STACK_STATE));
    loop->run.failure = NULL;
    loop->warnings = json_list();
    return loop_save(loop);
}

static struct verdict run_steps(struct context *context, const cJSON *saved)
{
    context->loop.work = work_of(context);
    struct outcome outcome = loop_run(&context->loop, saved);
    if (outcome.was_handed_over)
        return (struct verdict){.kind = VERDICT_HANDED_OVER};
    if (!outcome.failure)
        return succeed(context);
    if (stack_watch_correct(context))
        return run_steps(context, fresh_start(&context->loop));
    if (!rollback_has_given_up(context, outcome))
        return fail(context, outcome);
    context->attributes = context->type->attributes_as_they_are(&context->request);
    return succeed(context);
}

static struct request request_of(const struct event *event, struct loop *loop)
{
    return (struct request){
        .type = event->type,
        .expects_cleanup = event->source == EVENT_CLOUDFORMATION,
        .id = event->type == REQUEST_CREATE ? "" : event->physical_id,
        .owner = event->owner,
        .stack_name = event_stack_name(event),
        .logical_id = loop->name,
        .request_id = json_text(event->json, "RequestId"),
        .run = &loop->run,
        .aws = &loop->aws,
    };
}

static const struct error *read_properties(struct context *context)
{
    const struct event *event = context->event;
    const struct aws *aws = &context->loop.aws;
    struct home home = {aws->region, text_field(json_text(event->json, "StackId"), ':', 4),
                        text_field(aws->function_arn, ':', 4)};
    struct validated validated = validate(context->type, event->properties, home);
    context->request.properties = validated.properties;
    if (event->type == REQUEST_UPDATE) {
        struct validated old = validate(context->type, event->old_properties, home);
        context->request.old_properties = old.properties;
        context->request.old_were_invalid = old.error != NULL;
    }
    if (event->type == REQUEST_DELETE)
        return NULL;
    return validated.error;
}

static const struct error *find_type(struct context *context, const struct resource_type *const *types)
{
    context->type = catalogue_find(types, context->event->resource_type);
    if (!context->type)
        return catalogue_unknown(types, context->event->resource_type);
    if (context->event->source == EVENT_TERRAFORM && !context->type->serves_terraform)
        return error_new("%s works only from CloudFormation, whose rollback and physical ids it relies on.",
                         context->type->name);
    return NULL;
}

struct verdict engine_run(const struct platform *platform, const struct resource_type *const *types,
                          const struct invocation *invocation)
{
    struct event event = event_read(invocation->payload, invocation->length);
    if (event.flaw)
        return verdict_refused(&event, event.flaw->message);

    log_set_stack(event_stack_name(&event));
    struct context context = {
        .loop.aws = aws_from_environment(platform, invocation->function_arn, invocation->trace_id),
        .loop.name = event_logical_id(&event),
        .loop.schedule = schedule_of(&event, invocation),
        .invocation = invocation,
        .event = &event,
        .stack_id = json_text(event.json, "StackId"),
    };
    context.request = request_of(&event, &context.loop);

    const struct error *error = find_type(&context, types);
    /* Such a Create left nothing. What its Delete could find is a retained resource's, or a successor's. */
    if (event.type == REQUEST_DELETE && (error || id_says_nothing_was_written(event.physical_id)))
        return succeed(&context);
    if (!error)
        error = read_properties(&context);
    if (error)
        return verdict_refused(&event, error->message);

    struct reply saved = hand_over_read(&event);
    if (saved.error)
        return verdict_refused(&event, saved.error->message);
    return run_steps(&context, saved.body);
}
