/* Custom::BlueGreenService. */
#include "bluegreen/deploy/deploy.h"
#include "bluegreen/first_tasks.h"
#include "phases.h"
#include "resources/service/answer.h"
#include "resources/service/arrival.h"
#include "resources/service/creation.h"
#include "resources/service/properties.h"
#include "resources/service/releases.h"
#include "resources/service/removal.h"
#include "resources/service/replacement.h"
#include "resources/service/update.h"
#include "resources/types.h"
#include "services/service_writes.h"

/* For the first tasks of a service that has no Deployment. */
enum {
    DEFAULT_MAX_FAILED_TASKS = 3,
    DEFAULT_TIMEOUT_MINUTES = 45
};

static struct progress mark_replaced(void *subject)
{
    return done_unless(replacement_mark_old(subject));
}

static struct progress await_tasks(void *subject)
{
    struct service_job *job = subject;
    const cJSON *deployment = json_get(job->req->properties, "Deployment");
    long max_failed_tasks = DEFAULT_MAX_FAILED_TASKS;
    long timeout_minutes = DEFAULT_TIMEOUT_MINUTES;
    if (deployment) {
        max_failed_tasks = json_int(deployment, "MaxFailedTasks");
        timeout_minutes = json_int(deployment, "TimeoutMinutes");
    }
    run_limit_minutes(job->req->run, timeout_minutes);
    struct progress progress = await_first_tasks(job->req->run, job->ref, max_failed_tasks);
    if (job->state->arrival != ARRIVAL_FOUND || !error_has_kind(progress.error, ERROR_FINAL))
        return progress;
    return failed(error_explain(progress.error,
                                "The service is left from an earlier Create, and keeps the release that it "
                                "had. To start anew: %s.",
                                service_deletion_command(job->ref)));
}

static bool is_missing(const void *subject)
{
    const struct service_job *job = subject;
    return job->is_missing;
}

static bool is_described(const void *subject)
{
    const struct service_job *job = subject;
    return job->described != NULL;
}

static bool existed(const void *subject)
{
    const struct service_job *job = subject;
    return is_described(job) && job->state->arrival != ARRIVAL_CREATED;
}

static bool has_first_tasks(const void *subject)
{
    const struct service_job *job = subject;
    return job->state->arrival == ARRIVAL_CREATED || job->state->arrival == ARRIVAL_FOUND;
}

static bool is_forward_in_place(const void *subject)
{
    const struct service_job *job = subject;
    return job->state->arrival == ARRIVAL_NONE && !job->req->is_rollback;
}

static bool replaces_another(const void *subject)
{
    return is_replacement(subject);
}

static bool may_deploy(const void *subject)
{
    const struct service_job *job = subject;
    return job->state->arrival == ARRIVAL_NONE && *job->state->group_name;
}

static bool owes_count(const void *subject)
{
    const struct service_job *job = subject;
    return job->state->owes_count;
}

static struct progress deploy(void *subject)
{
    struct service_job *job = subject;
    struct deploy_spec spec = service_deploy_spec(job->req, job->state->group_name);
    /* If the earlier release is not back, the stack's cleanup would delete what the live one uses. */
    return rollback_must_finish(job->req, deploy_step(job->req->run, &spec));
}

static struct progress undo_deploy(void *subject)
{
    struct service_job *job = subject;
    if (!may_deploy(job))
        return done();
    struct deploy_spec spec = service_deploy_spec(job->req, job->state->group_name);
    return deploy_undo(job->req->run, &spec);
}

/*
 * Only a deployment is undone here. The settings go back in the stack's rollback, and a service whose Create
 * failed goes with the Delete that follows it.
 */
/* clang-format off */
static const struct phase phases[] = {
    {"find-service",   find_service,     NULL,                .starts_over = true},
    {"create-service", create_service,   is_missing,          .starts_over = true},
    {"check-owner",    check_owner,      is_described,        .starts_over = true},
    {"find-group",     find_group,       NULL,                .starts_over = true},
    {"check-update",   check_update,     is_forward_in_place, .starts_over = true},
    {"confirm",        confirm_settings, existed,             .starts_over = true},
    {"write-settings", write_settings,   existed,             .starts_over = true},
    {"await-tasks",    await_tasks,      has_first_tasks,     .starts_over = false},
    {"mark-replaced",  mark_replaced,    replaces_another,    .starts_over = false},
    {"deploy",         deploy,           may_deploy,          .undo = undo_deploy},
    {"write-count",    write_owed_count, owes_count,          .starts_over = false},
    {0},
};
/* clang-format on */
static const struct phase_table phase_table = {"serving", phases};

static struct progress apply(struct request *req)
{
    struct progress progress = service_clear_failed_replacement(req);
    if (!is_done(progress))
        return progress;
    struct service_job job = service_job_begin_step(req);
    progress = phases_run(req->run, &phase_table, &job);
    if (!is_done(progress))
        return progress;
    return service_answer(&job);
}

static struct progress undo(struct request *req)
{
    struct service_job job = service_job_begin_step(req);
    return phases_undo(req->run, &phase_table, &job);
}

const struct resource_type bluegreen_service_type = {
    .name = "Custom::BlueGreenService",
    .ref = "the service's ARN",
    .properties = bluegreen_service_properties,
    .attributes = service_attributes,
    .check = service_check_properties,
    .apply = apply,
    .remove = service_remove,
    .undo = undo,
    .if_rollback_gives_up = "The rollback left the service as it is.",
    .attributes_as_they_are = service_attributes_as_they_are,
};
