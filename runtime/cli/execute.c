#include "cli/execute.h"

#include "cli/printable.h"
#include "steps/loop.h"

#define LONGEST_RUN MINUTES(10)
#define LONGEST_OUTAGE MINUTES(2)

struct execution {
    const struct command *command;
    struct command_request *request;
};

const struct command *command_named(const char *name)
{
    for (const struct command *const *command = commands; *command; command++)
        if (text_equal((*command)->name, name))
            return *command;
    return NULL;
}

static struct progress take_step(void *subject)
{
    const struct execution *execution = subject;
    return execution->command->step(execution->request);
}

/* Somebody is waiting for the answer, so a command never hands over to another invocation. */
static struct schedule schedule_between(millis now, millis deadline)
{
    millis ends = millis_min(deadline, now + LONGEST_RUN);
    return (struct schedule){.started = now,
                             .ends = ends,
                             .give_up = ends,
                             .undo_ends = ends,
                             .longest_outage = LONGEST_OUTAGE,
                             .hand_over = NEVER,
                             .calls_end = ends};
}

const struct error *command_execute(const struct command *command, struct command_request *request,
                                    struct aws aws, millis deadline)
{
    struct execution execution = {command, request};
    struct loop loop = {
        .aws = aws,
        .name = command->name,
        .schedule = schedule_between(aws.platform->now(), deadline),
        .work = {.subject = &execution, .step = take_step},
    };
    loop.aws.is_read_only = !command->may_write || !request->yes;
    request->region = aws.region;
    request->run = &loop.run;
    const struct error *failure = loop_run(&loop, NULL).failure;
    request->run = NULL;
    if (!failure)
        request->report = printable_json(request->report);
    return failure;
}
