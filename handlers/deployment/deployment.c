/* Custom::EcsDeployment: launch, watch, give back what was borrowed, answer. */
#include "capacity/capacity.h"
#include "deployment/diagnosis.h"
#include "deployment/launch.h"
#include "deployment/release.h"
#include "deployment/restore.h"
#include "deployment/watch.h"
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

static struct progress answer(struct request *req)
{
    struct site site;
    const struct error *error = site_require(req, &site);
    if (error)
        return failed(error);
    const char *live = json_text(service_primary(site.pair.service), "taskDefinition");
    /* The promotion of the new tasks can show a little after their traffic does. */
    const char *new_group = json_text(req->state, "watched.newGroup");
    if (*new_group && text_equal(new_group, site.pair.idle) && request_seconds_in(req, "unpromotedAt") < 2)
        return again("the service to show deployment %s", watched_id(req));

    if (req->type == REQUEST_CREATE && !json_flag(req->properties, "DeployOnCreate") &&
        release_needs_deploying(req->properties, NULL, release_in_service(site.pair.service)))
        request_warn(req,
                     "Service %s runs %s, and this resource's release (%s) differs from that or from its "
                     "settings. Nothing "
                     "was deployed; DeployOnCreate: true or a new ForceToken would.",
                     service_title(site.pair.service_reference),
                     text_or(task_definition_name(live), "nothing"),
                     json_text(req->properties, "TaskDefinition"));
    cJSON *values = pair_attributes(&site.pair);
    json_set_text(values, "DeploymentId", watched_id(req));
    json_set_text(values, "TaskDefinitionArn", live);
    return done_with(text_or(req->id, deployment_resource_id(req)), values);
}

static struct progress deploy(struct request *req)
{
    /* The limit is for the deployment. A rollback, and giving instances back, get all the time there is. */
    if (!req->is_rollback)
        request_limit_minutes(req, json_int(req->properties, "TimeoutMinutes"));
    struct progress progress = done();
    if (!*watched_id(req))
        progress = req->is_rollback ? launch_restoration(req) : launch_release(req);
    return is_done(progress) && *watched_id(req) ? watch(req) : progress;
}

static struct progress apply(struct request *req)
{
    if (!json_flag(req->state, "deployed")) {
        struct progress progress = deploy(req);
        json_set_flag(req->state, "deployed", is_done(progress));
        if (!is_done(progress))
            return progress;
        if (capacity_is_borrowed(req))
            return look_again();
    }
    struct progress progress = capacity_give_back(req);
    return is_done(progress) ? answer(req) : progress;
}

/* A CreateDeployment whose reply was lost may be the very call that failed the request. */
static const struct error *find_unseen_launch(struct request *req)
{
    if (*watched_id(req) || !json_flag(req->state, "mayHaveLaunched"))
        return NULL;
    struct site site;
    const struct error *error =
        site_read(req, req->is_rollback ? req->old_properties : req->properties, &site);
    if (!error && site.group)
        error = site_read_history(req, &site);
    const cJSON *own = error ? NULL : site_own_deployment(req, &site);
    if (own)
        watch_begin(req, &site, rollout_id(own));
    json_set_flag(req->state, "mayHaveLaunched", error != NULL);
    return error;
}

static struct progress abandon(struct request *req)
{
    struct reply rollout = rollout_describe(req, watched_id(req));
    if (!rollout.body)
        return done_unless(rollout.error);

    bool has_met_goal = false;
    const struct error *error = NULL;
    if (req->failure->kind != ERROR_CANCELLED) {
        const char *cause = deployment_diagnose(req, rollout.body, watched_service(req));
        req->failure = *cause && !json_flag(req->state, "diagnosed")
                           ? error_explain(req->failure, "%s", cause)
                           : req->failure;
        json_set_flag(req->state, "diagnosed", true);
    } else if (!json_is(req->properties, "WaitFor", "Succeeded")) {
        /* The event may be a late duplicate. If the stack is rolling back, that has an event of its own. */
        error = rollout_is_baking(req, rollout.body, watched_service(req), &has_met_goal);
    }
    if (!error && !has_met_goal)
        error = rollout_stop(req, rollout.body);
    json_set_text(req->state, "abandoned", error ? NULL : (has_met_goal ? "left" : "stopped"));
    return done_unless(error);
}

static struct progress undo(struct request *req)
{
    struct progress progress = done_unless(find_unseen_launch(req));
    bool is_unfinished = *watched_id(req) && !json_flag(req->state, "deployed");
    if (is_done(progress) && is_unfinished && !json_get(req->state, "abandoned"))
        progress = abandon(req);
    if (json_is(req->state, "abandoned", "left"))
        return done();
    if (is_done(progress) && is_unfinished)
        progress = rollout_await(req, watched_id(req));
    return is_done(progress) ? capacity_give_back(req) : progress;
}

static struct progress stop_unshifted(struct request *req)
{
    if (*watched_id(req))
        return rollout_await(req, watched_id(req));
    const char *application = json_text(req->properties, "ApplicationName");
    const char *name = json_text(req->properties, "DeploymentGroupName");
    struct reply group =
        *application && *name ? deployment_group_describe(req, application, name) : reply_of(NULL);
    struct reply holder = group.body ? rollout_holding(req, group.body) : group;
    if (!holder.body || !text_equal(marker_of(holder.body).owner, req->owner))
        return done_unless(holder.error);

    bool baking = false;
    const struct error *error =
        rollout_is_baking(req, holder.body, service_reference_of(group.body), &baking);
    if (!error && !baking)
        error = rollout_stop(req, holder.body);
    if (error || baking)
        return done_unless(error);
    watch_begin(req, &(struct site){0}, rollout_id(holder.body));
    return look_again();
}

static struct progress remove_deployment(struct request *req)
{
    if (!text_equal(req->id, deployment_resource_id(req)) && !request_may_clear_remains(req))
        return done();
    struct progress progress = stop_unshifted(req);
    return is_done(progress) ? capacity_give_back(req) : progress;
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
