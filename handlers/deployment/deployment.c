/* Custom::EcsDeployment: launch, watch, give back what was borrowed, answer. */
#include "capacity/capacity.h"
#include "deployment/diagnosis.h"
#include "deployment/launch.h"
#include "deployment/release.h"
#include "deployment/restore.h"
#include "deployment/state.h"
#include "deployment/watch.h"
#include "domain/deployment_group.h"
#include "domain/rollout.h"
#include "types.h"

static const struct attribute attributes[] = {
    {"DeploymentId", "The deployment that the last event made; empty if it needed none"},
    {"TaskDefinitionArn", "What was live at this resource's last event"},
    LIVE_AND_IDLE_ATTRIBUTES,
    {0},
};

static const char *deployment_resource_id(const struct request *req)
{
    return text_format("deployment-%s", req->owner);
}

static bool is_new_to_its_group(const struct request *req)
{
    if (req->type == REQUEST_CREATE)
        return !json_flag(req->properties, "DeployOnCreate");
    for (const char *const *name = TEXTS("ApplicationName", "DeploymentGroupName"); *name; name++)
        if (!json_is(req->old_properties, *name, json_text(req->properties, *name)))
            return !req->is_rollback;
    return false;
}

static void warn_if_not_live(struct request *req, const struct site *site)
{
    const cJSON *live = release_in_service(site->pair.service);
    if (!is_new_to_its_group(req) || *watched_id(req) ||
        !release_needs_deploying(req->properties, NULL, live))
        return;
    run_warn(req->run,
             "Service %s runs %s, and this resource's release (%s) differs from that or from its "
             "settings. Nothing was deployed; %sa new ForceToken would.",
             service_title(site->pair.service_reference),
             text_or(json_text(live, "TaskDefinition"), "nothing"),
             json_text(req->properties, "TaskDefinition"),
             req->type == REQUEST_CREATE ? "DeployOnCreate: true or " : "");
}

static struct progress answer(struct request *req)
{
    /* A missing group may be what failed the Update, and must not fail its rollback too. */
    struct site site;
    const struct error *error =
        req->is_rollback ? site_read(req, req->properties, &site) : site_require(req, &site);
    struct progress progress = request_outlast_denial(req, done_unless(error));
    if (!is_done(progress) && !request_excuse_rollback(req, progress, "The attributes could not be read."))
        return progress;
    /* The promotion of the new tasks can show a little after their traffic does. */
    if (site.group && json_is(req->state, WATCHED ".newGroup", site.pair.idle) &&
        request_seconds_in(req, UNPROMOTED_AT) < 2)
        return again("the service to show deployment %s", watched_id(req));

    warn_if_not_live(req, &site);
    cJSON *values = pair_attributes(&site.pair);
    json_set_text(values, "DeploymentId", watched_id(req));
    json_set_text(values, "TaskDefinitionArn",
                  json_text(service_primary(site.pair.service), "taskDefinition"));
    return done_with(req, text_or(req->id, deployment_resource_id(req)), values);
}

static struct progress deploy(struct request *req)
{
    /* The limit is for the deployment. A rollback, and giving instances back, get all the time there is. */
    if (!req->is_rollback && !watch_is_cutting_short(req))
        run_limit_minutes(req->run, json_int(req->properties, "TimeoutMinutes"));
    struct progress progress = done();
    if (!*watched_id(req))
        progress = req->is_rollback ? launch_restoration(req) : launch_release(req);
    return is_done(progress) && *watched_id(req) ? watch(req) : progress;
}

static struct progress apply(struct request *req)
{
    if (!json_flag(req->state, DEPLOYED)) {
        struct progress progress = deploy(req);
        json_set_flag(req->state, DEPLOYED, is_done(progress));
        if (!is_done(progress))
            return progress;
        /* A new step is free of the limit. */
        if (*capacity_lender(req))
            return look_again();
    }
    struct progress progress = capacity_give_back(req, site_properties(req));
    return is_done(progress) ? answer(req) : progress;
}

/* A CreateDeployment whose reply was lost may be the very call that failed the request. */
static const struct error *find_unseen_launch(struct request *req)
{
    if (*watched_id(req) || !json_flag(req->state, MAY_HAVE_LAUNCHED))
        return NULL;
    struct site site;
    const struct error *error = site_read(req, site_properties(req), &site);
    if (!error && site.group)
        error = site_read_history(req, &site);
    const cJSON *own = error ? NULL : site_own_deployment(req, &site);
    if (own)
        watch_begin(req, &site, rollout_id(own));
    json_set_flag(req->state, MAY_HAVE_LAUNCHED, error != NULL);
    return error;
}

/*
 * Moved traffic goes back only for a fault of the release. A cancel, or trouble in reaching AWS, may be that
 * of a duplicate whose twin has succeeded; and if the stack does roll back, that has an event of its own.
 */
static bool spares_moved_traffic(const struct request *req)
{
    if (req->run->failure->kind == ERROR_CANCELLED)
        return !json_is(req->properties, "WaitFor", "Succeeded");
    return req->run->failure->kind != ERROR_FINAL;
}

static struct progress abandon(struct request *req)
{
    struct reply rollout = rollout_describe(req, watched_id(req));
    if (!rollout.body)
        return done_unless(rollout.error);
    if (req->run->failure->kind == ERROR_FINAL && !json_flag(req->state, DIAGNOSED)) {
        const char *cause = deployment_diagnose(req, rollout.body, watched_service(req));
        req->run->failure = *cause ? error_explain(req->run->failure, "%s", cause) : req->run->failure;
        json_set_flag(req->state, DIAGNOSED, true);
    }

    struct hold spared =
        spares_moved_traffic(req) ? rollout_hold(req, rollout, watched_service(req)) : (struct hold){0};
    const struct error *error =
        spared.error || spared.is_baking ? spared.error : rollout_stop(req, rollout.body);
    if (!error)
        json_set_text(req->state, ABANDONED, spared.is_baking ? "left" : "stopped");
    return done_unless(error);
}

static struct progress undo(struct request *req)
{
    struct progress progress = done_unless(find_unseen_launch(req));
    bool is_unfinished = *watched_id(req) && !json_flag(req->state, DEPLOYED);
    if (is_done(progress) && is_unfinished && !json_get(req->state, ABANDONED))
        progress = abandon(req);
    /* After a cancel, the rollback or the Delete is running already, and a loan has room for one of them. */
    if (json_is(req->state, ABANDONED, "left") || req->run->failure->kind == ERROR_CANCELLED)
        return progress;
    if (is_done(progress) && is_unfinished)
        progress = rollout_await(req, watched_id(req));
    return is_done(progress) ? capacity_give_back(req, site_properties(req)) : progress;
}

static struct progress stop_unshifted(struct request *req)
{
    if (json_get(req->state, IN_THE_WAY))
        return rollout_await(req, json_text(req->state, IN_THE_WAY));
    struct reply group = deployment_group_named_in(req, req->properties);
    struct reply holder = group.body ? rollout_holding(req, group.body) : group;
    if (!holder.body || !is_own_rollout(req, holder.body))
        return done_unless(holder.error);

    struct hold hold = rollout_hold(req, holder, service_reference_of(group.body));
    if (hold.error || hold.is_baking)
        return done_unless(hold.error);
    const struct error *error = rollout_stop(req, holder.body);
    if (error)
        return failed(error);
    json_set_text(req->state, IN_THE_WAY, rollout_id(holder.body));
    return look_again();
}

static struct progress remove_deployment(struct request *req)
{
    if (!text_equal(req->id, deployment_resource_id(req)) && !request_may_clear_remains(req))
        return done();
    struct progress progress = stop_unshifted(req);
    return is_done(progress) ? capacity_give_back(req, req->properties) : progress;
}

const struct resource_type deployment_type = {
    .name = "Custom::EcsDeployment",
    .ref = "an id that never changes",
    .properties = deployment_properties,
    .attributes = attributes,
    .apply = apply,
    .remove = remove_deployment,
    .undo = undo,
};
