#include "resources/service/update.h"

#include "bluegreen/how_to.h"
#include "bluegreen/preflight.h"
#include "bluegreen/propagation.h"
#include "bluegreen/traffic.h"
#include "resources/service/arrival.h"
#include "resources/service/releases.h"
#include "resources/service/settings.h"
#include "services/service_writes.h"
#include "services/tags.h"

#define LEFT_THE_COUNT "The rollback left DesiredCount as it is."

/* A rollback takes back what the reverted Update deployed, and so through that Update's group. */
static struct reply group_for_rollback(struct service_job *job)
{
    struct reply group = service_group_find(job->req->aws, job->req->old_properties, job->ref);
    /* The same error may have kept that Update from deploying. The task sets show whether it did. */
    if (error_is_lasting(group.error) && job->described)
        return service_group_by_task_sets(job->req->aws, job->described);
    return group;
}

struct progress find_group(void *subject)
{
    struct service_job *job = subject;
    struct request *req = job->req;
    struct reply group;
    if (req->is_rollback)
        group = group_for_rollback(job);
    else
        group = service_group_find(req->aws, req->properties, job->ref);
    job->group = group.body;
    job->state->group_name = group_ref_of(group.body).name;

    struct progress progress = done_unless(group.error);
    if (request_changes_release(service_release_request(req, "")))
        return rollback_must_finish(req, progress);
    return rollback_may_skip(req, progress, "The deployment group could not be read.");
}

static const struct error *check_unchangeable(const struct service_job *job)
{
    const char *name = unchangeable_edit(job->req, job->described);
    if (!name)
        return NULL;
    return error_new("ECS cannot change the %s of a service under CodeDeploy, so nothing was written. That "
                     "takes a new service: give it another ServiceName, and a new pair of target groups on a "
                     "listener or rule of its own; see " HOW_TO_REPLACE_SERVICE ".",
                     name);
}

static bool needs_deployment(const struct deploy_spec *spec, const cJSON *service)
{
    if (spec->when == DEPLOY_IF_DIFFERENT)
        return spec_would_change(spec, service);
    return spec->when == DEPLOY_ALWAYS;
}

static const struct error *missing_group(const struct service_job *job, const cJSON *deployment)
{
    const char *which = "no deployment group";
    if (json_get(deployment, "DeploymentGroupName"))
        which = text_format("no deployment group %s", json_text(deployment, "DeploymentGroupName"));
    return error_new(
        "This update needs a deployment, but application %s has %s for service %s, so nothing was "
        "written. Check the names in Deployment. If the group is new, add it in an update of its own first, "
        "since a group is made after its service.",
        json_text(deployment, "ApplicationName"), which, service_title(job->ref));
}

static bool has_settings_to_write(const struct service_job *job)
{
    if (count_to_write(job->req, job->described) || !json_alike(service_wanted_tags(job), job->tags))
        return true;
    return !json_is_empty(service_changes(job->req->properties, job->described, NULL));
}

/* The deployment checks its release too, but by then the settings have been written. */
static const struct error *check_release(struct service_job *job, const struct deploy_spec *spec)
{
    if (job->state->is_release_checked || !has_settings_to_write(job))
        return NULL;
    struct release release = release_completed(spec->appspec.release, release_in_service(job->described));
    struct preflight subject = {.group = job->group, .release = &release};
    const struct error *error = preflight_run(job->req->run, subject, spec->preflight);
    job->state->is_release_checked = !error;
    return error;
}

struct progress check_update(void *subject)
{
    struct service_job *job = subject;
    const cJSON *deployment = json_get(job->req->properties, "Deployment");
    const struct error *error = check_unchangeable(job);
    if (error || !deployment)
        return done_unless(error);
    struct deploy_spec spec = service_deploy_spec(job->req, job->state->group_name);
    if (!needs_deployment(&spec, job->described))
        return done();
    if (!job->group)
        return failed(missing_group(job, deployment));
    return await_new_route(job->req->run, done_unless(check_release(job, &spec)));
}

static struct progress await_no_shift_of(const struct service_job *job)
{
    struct pair pair = pair_named(NULL, job->ref);
    pair.service = job->described;
    return await_no_shift(job->req->run, &pair);
}

/* CodeDeploy sizes the new task set when it begins, so the count is not changed under it. */
static struct progress add_count(struct service_job *job, cJSON *changes)
{
    const cJSON *count = count_to_write(job->req, job->described);
    if (!count || job->state->arrival != ARRIVAL_NONE)
        return done();
    struct progress progress = await_no_shift_of(job);
    if (is_done(progress))
        json_set(changes, "desiredCount", count);
    return progress;
}

static const struct error *explain_refusal(const struct error *error, const cJSON *changes)
{
    if (!error_has_code(error, "InvalidParameterException"))
        return error;
    cJSON *names = json_list();
    if (json_get(changes, "availabilityZoneRebalancing"))
        json_push_text(names, "AvailabilityZoneRebalancing");
    if (json_get(changes, "enableExecuteCommand"))
        json_push_text(names, "EnableExecuteCommand");
    if (json_is_empty(names))
        return error;
    return error_explain(
        error,
        "ECS may not allow %s to change on a service under CodeDeploy. If so, leave it as it "
        "was, or replace the service.",
        json_join(names, " or "));
}

/* The rollback's own properties do not say what these were, and ECS has no default to go back to. */
static void warn_of_what_cannot_go_back(const struct service_job *job)
{
    const struct request *req = job->req;
    for (const char *const *name = TEXTS("DesiredCount", "AvailabilityZoneRebalancing"); *name; name++)
        if (json_get(req->old_properties, *name) && !json_get(req->properties, *name))
            run_warn(req->run, "The earlier template has no %s, so the rollback left it as it is.", *name);
}

static bool shows_tags_already(const struct service_job *job)
{
    const struct request *req = job->req;
    if (json_alike(json_get(req->properties, "Tags"), json_get(req->old_properties, "Tags")))
        return false;
    return json_alike(service_wanted_tags(job), job->tags);
}

/* Such a read may be from before the last Update's write, and that write would then never be undone. */
struct progress confirm_settings(void *subject)
{
    struct service_job *job = subject;
    if (job->state->arrival != ARRIVAL_NONE)
        return done();
    if (!shows_edit_already(job->req, job->described) && !shows_tags_already(job))
        return done();
    return await_steady(job->req->run, "the service's settings", NULL);
}

struct progress write_settings(void *subject)
{
    struct service_job *job = subject;
    struct request *req = job->req;
    const cJSON *reverted = NULL;
    if (req->is_rollback) {
        reverted = req->old_properties;
        warn_of_what_cannot_go_back(job);
    }
    cJSON *changes = service_changes(req->properties, job->described, reverted);
    struct progress progress = add_count(job, changes);
    /* The deployment that is shifting may be the very one that this rollback has to stop. */
    if (req->is_rollback && is_waiting(progress)) {
        job->state->owes_count = true;
        progress = done();
    }
    progress = rollback_may_skip(req, progress, LEFT_THE_COUNT);
    if (!is_done(progress))
        return progress;

    const struct error *error = tags_write(req->aws, job->state->arn, job->tags, service_wanted_tags(job));
    progress = rollback_may_skip(req, done_unless(error), "The rollback left the tags as they are.");
    if (!is_done(progress))
        return progress;
    if (job->state->arrival != ARRIVAL_NONE && concerns_new_tasks(changes))
        run_warn(req->run, "An adoption restarts no task, so a setting that it changed for new tasks applies "
                           "from the next release.");
    error = explain_refusal(service_update(req->aws, job->ref, changes), changes);
    return rollback_may_skip(req, done_unless(error),
                             "The rollback left the service's settings as they are.");
}

static struct progress write_count(struct service_job *job)
{
    struct reply service = service_describe(job->req->aws, job->ref);
    if (!service.body)
        return done_unless(service.error);
    job->described = service.body;
    cJSON *changes = json_object();
    struct progress progress = add_count(job, changes);
    if (!is_done(progress))
        return progress;
    return done_unless(service_update(job->req->aws, job->ref, changes));
}

struct progress write_owed_count(void *subject)
{
    struct service_job *job = subject;
    return rollback_may_skip(job->req, write_count(job), LEFT_THE_COUNT);
}
