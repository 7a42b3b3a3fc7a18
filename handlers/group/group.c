/* Custom::EcsDeploymentGroup. */
#include "domain/deployment_group.h"
#include "domain/marker.h"
#include "domain/ownership.h"
#include "domain/preflight.h"
#include "domain/rollout.h"
#include "domain/routes.h"
#include "domain/traffic.h"
#include "group/identity.h"
#include "group/settings.h"
#include "types.h"

static const struct attribute attributes[] = {
    {"Name", "The group's name"},
    {"Arn", "The group's ARN"},
    {"Id", "CodeDeploy's id for the group"},
    LIVE_AND_IDLE_ATTRIBUTES,
    {"TargetGroup1FullName", "The first target group as a CloudWatch dimension, for metric math over both"},
    {"TargetGroup2FullName", "The second, likewise"},
    {0},
};

static const char *own_arn(const struct request *req, const char *name)
{
    return deployment_group_arn(req, json_text(req->properties, "ApplicationName"), name);
}

static struct progress answer(struct request *req, const char *name, const char *id, const struct pair *pair)
{
    cJSON *values = pair_attributes(pair);
    json_set_text(values, "Name", name);
    json_set_text(values, "Arn", own_arn(req, name));
    json_set_text(values, "Id", id);
    json_set_text(values, "TargetGroup1FullName", arn_resource(pair->members[0].arn));
    json_set_text(values, "TargetGroup2FullName", arn_resource(pair->members[1].arn));
    return done_with(req, name, values);
}

/* Reads the pair, and runs the checks unless an earlier step has. The group itself works without the pair. */
static const struct error *examine(struct request *req, struct pair *pair, bool service_changes)
{
    const cJSON *settings = group_settings(req->properties);
    const struct error *unread = pair_read_of_group(req, settings, pair);
    const struct error *error = preflight_excuse(req, unread);
    if (error || json_flag(req->state, "checked"))
        return error;
    error = preflight_run(
        req, (struct preflight){settings, unread ? NULL : pair, .traffic_must_be_right = service_changes});
    json_set_flag(req->state, "checked", !error);
    return error;
}

static struct progress after_refusal(struct request *req, const struct error *error)
{
    if (!error_has_code(error, "ECSServiceMappingLimitExceededException"))
        return await_new_role(req, error);
    return failed(
        error_explain(error,
                      "Service %s already has a deployment group, and can have only one. Remove that one, or "
                      "take it over with AdoptExisting: true and no other name or application than it has.",
                      service_title(json_get(req->properties, "ECSServices.0"))));
}

static bool changes_service(const struct request *req)
{
    return req->type == REQUEST_UPDATE && !json_alike(json_get(req->old_properties, "ECSServices"),
                                                      json_get(req->properties, "ECSServices"));
}

static struct progress create(struct request *req, const char *name)
{
    struct pair pair;
    const struct error *error = examine(req, &pair, changes_service(req));
    if (error)
        return routes_await_new(req, failed(error));

    cJSON *input = group_settings(req->properties);
    json_set_text(input, "deploymentGroupName", name);
    json_set(input, "tags", tags_to_list(ownership_tags(req, NULL)));
    struct reply created = codedeploy(req->aws, "CreateDeploymentGroup", input);
    if (!created.error)
        return answer(req, name, json_text(created.body, "deploymentGroupId"), &pair);

    /* Either error can mean that a duplicate of this request got there first. One more look tells. */
    bool taken = text_is_one_of(created.error->code, TEXTS("DeploymentGroupAlreadyExistsException",
                                                           "ECSServiceMappingLimitExceededException"));
    if (!taken || json_flag(req->state, "foundTaken"))
        return after_refusal(req, created.error);
    json_set_flag(req->state, "foundTaken", true);
    return look_again();
}

/* Sending loadBalancerInfo can rewrite the listeners, so it must not happen under a deployment. */
static struct progress await_free_listeners(struct request *req, const cJSON *group)
{
    struct hold hold = rollout_hold(req, rollout_holding(req, group), service_reference_of(group));
    if (hold.error || !hold.rollout)
        return done_unless(hold.error);

    const char *id = rollout_id(hold.rollout);
    if (hold.is_baking && !is_of_same_stack(marker_of(hold.rollout).owner, req->owner))
        return failed(
            error_new("Deployment %s, which this stack did not start, is in its termination wait, and the "
                      "service and LoadBalancerInfo cannot change until it ends. To end it now: aws deploy "
                      "continue-deployment --deployment-id %s --deployment-wait-type TERMINATION_WAIT",
                      id, id));
    const struct error *error = hold.is_baking ? rollout_end_termination_wait(req, hold.rollout) : NULL;
    return error ? failed(error) : again("deployment %s to end before LoadBalancerInfo changes", id);
}

static const struct error *check_new_pair(struct request *req, const cJSON *group, const struct pair *pair)
{
    const cJSON *old_pair = json_get(group, "loadBalancerInfo.targetGroupPairInfoList.0.targetGroups");
    if (pair_includes(pair, json_text(old_pair, "0.name")) &&
        pair_includes(pair, json_text(old_pair, "1.name")))
        return NULL;
    struct reply routes =
        reply_unless(routes_of_listener(req, group_listener(group, "prodTrafficRoute")), "ListenerNotFound");
    if (routes.error)
        return routes.error;
    return pair_check_successor(req, pair, json_pluck(old_pair, "name"), routes.body);
}

static struct progress clear_way_for_pair(struct request *req, const cJSON *group, const struct pair *pair)
{
    struct progress progress = traffic_await_return(req, pair);
    if (is_done(progress))
        progress = done_unless(check_new_pair(req, group, pair));
    return is_done(progress) ? await_free_listeners(req, group) : progress;
}

/* A rollback that cannot touch the listeners still takes back the other settings. */
static struct progress spare_pair_if_stuck(struct request *req, struct progress progress, cJSON *changes)
{
    if (!request_excuse_rollback(req, progress,
                                 "The rollback left LoadBalancerInfo and the service as they are."))
        return progress;
    json_set(changes, "loadBalancerInfo", NULL);
    json_set(changes, "ecsServices", NULL);
    return done();
}

/* A setting that the template omits takes its default, and releasing the group does not bring it back. */
static void warn_of_adopted_settings(struct request *req, const cJSON *changes)
{
    struct buffer names = {0};
    json_each(change, changes)
        buffer_add_item(&names, ", ", change->string);
    if (names.length > 0)
        run_warn(req->run, "The adoption changes %s to match the template. A rollback will not undo that.",
                 buffer_text(&names));
}

static struct progress converge(struct request *req, const char *name, const cJSON *group, const cJSON *tags)
{
    struct pair pair;
    cJSON *changes = group_changes(req->properties, group, req->is_rollback ? req->old_properties : NULL);
    const struct error *error = examine(req, &pair, json_get(changes, "ecsServices") != NULL);
    struct progress progress = routes_await_new(req, done_unless(error));
    if (is_done(progress) && json_get(changes, "loadBalancerInfo"))
        progress = spare_pair_if_stuck(req, clear_way_for_pair(req, group, &pair), changes);
    if (!is_done(progress))
        return progress;

    if (!is_owned_by(tags, req->owner))
        warn_of_adopted_settings(req, changes);
    error = tags_write(req, own_arn(req, name), tags, ownership_tags(req, tags));
    if (!error && !json_is_empty(changes)) {
        json_set(changes, "applicationName", json_get(group, "applicationName"));
        json_set_text(changes, "currentDeploymentGroupName", name);
        error = codedeploy(req->aws, "UpdateDeploymentGroup", changes).error;
    }
    return error ? after_refusal(req, error)
                 : answer(req, name, json_text(group, "deploymentGroupId"), &pair);
}

static struct progress end_deployment(struct request *req, const cJSON *group)
{
    struct hold hold = rollout_hold(req, rollout_holding(req, group), service_reference_of(group));
    if (!hold.rollout)
        return done_unless(hold.error);
    const struct error *error = rollout_wind_up(req, hold);
    return error ? failed(error) : again("deployment %s to end", rollout_id(hold.rollout));
}

/* Deletes the group, releases it, or leaves it alone, as its tags say. */
static struct progress let_go(struct request *req, struct reply found)
{
    if (!found.body)
        return done_unless(found.error);
    const char *application = json_text(found.body, "applicationName");
    const char *name = json_text(found.body, "deploymentGroupName");
    const char *arn = deployment_group_arn(req, application, name);
    struct reply tags = tags_read(req, arn);
    /* The tag calls have no error of their own for a group that a duplicate has just deleted. */
    struct reply again_found =
        error_has_kind(tags.error, ERROR_FINAL) ? deployment_group_describe(req, application, name) : found;
    if (tags.error)
        return again_found.body || again_found.error ? failed(tags.error) : done();
    if (!ownership_lets_request_delete(req, tags.body))
        return done_unless(tags_write(req, arn, tags.body, ownership_released(tags.body, req->owner)));

    struct progress progress = end_deployment(req, found.body);
    if (error_has_code(progress.error, "DeploymentGroupDoesNotExistException"))
        return done();
    if (!is_done(progress))
        return progress;
    struct reply deleted = codedeploy(req->aws, "DeleteDeploymentGroup",
                                      json_of("applicationName", application, "deploymentGroupName", name));
    return done_unless(reply_unless(reply_unless(deleted, "DeploymentGroupDoesNotExistException"),
                                    "ApplicationDoesNotExistException")
                           .error);
}

/* What a Create with these properties would have made or adopted. */
static struct reply find_made_from(struct request *req, const cJSON *properties)
{
    const char *application = json_text(properties, "ApplicationName");
    struct reply found = *application
                             ? deployment_group_describe(req, application, group_name_for(req, properties))
                             : reply_of(NULL);
    bool may_have_adopted = *application && json_flag(properties, "AdoptExisting");
    return found.body || found.error || !may_have_adopted ? found : group_of_service(req, properties);
}

/* A replacement that failed after making its group gets no Delete; only the rollback can clear it away. */
static struct progress clear_failed_replacement(struct request *req)
{
    if (!req->is_rollback || !changes_service(req))
        return done();
    struct reply found = find_made_from(req, req->old_properties);
    bool is_the_present_one =
        json_is(found.body, "deploymentGroupName", req->id) &&
        json_is(found.body, "applicationName", json_text(req->properties, "ApplicationName"));
    struct progress progress = is_the_present_one ? done() : let_go(req, found);
    if (!request_excuse_rollback(req, progress, "A group that the failed update made may be left."))
        return progress;
    return done();
}

/* What keeps a rollback from the group kept its Update from it too, so there is nothing to take back. */
static struct progress excuse_rollback(struct request *req, struct progress progress, const cJSON *group)
{
    if (!request_excuse_rollback(req, progress, ""))
        return progress;
    struct pair pair;
    const struct error *error = examine(req, &pair, false);
    return error ? failed(error) : answer(req, req->id, json_text(group, "deploymentGroupId"), &pair);
}

static struct progress apply(struct request *req)
{
    struct progress progress = clear_failed_replacement(req);
    if (!is_done(progress))
        return progress;
    struct group_identity identity = group_identify(req);
    if (!identity.group) {
        progress = identity.error ? failed(identity.error) : create(req, identity.name);
        return excuse_rollback(req, progress, NULL);
    }

    struct reply tags = ownership_read(req, own_arn(req, identity.name));
    const char *what = text_format("Deployment group %s", identity.name);
    const char *misfit =
        group_names_service(identity.group, req->properties) ? NULL : "it is for another service";
    const struct error *objection =
        tags.error ? tags.error : ownership_objection(req, tags.body, what, misfit);
    progress = objection ? failed(objection) : converge(req, identity.name, identity.group, tags.body);
    return excuse_rollback(req, progress, identity.group);
}

static struct progress remove_group(struct request *req)
{
    const char *application = json_text(req->properties, "ApplicationName");
    struct reply found = *application && group_could_have_name(req->id)
                             ? deployment_group_describe(req, application, req->id)
                             : reply_of(NULL);
    bool is_real_id = found.body || text_equal(req->id, group_name_for(req, req->properties));
    if (!found.error && !is_real_id && *application && request_may_clear_remains(req))
        found = find_made_from(req, req->properties);
    return let_go(req, found);
}

const struct resource_type deployment_group_type = {
    .name = "Custom::EcsDeploymentGroup",
    .ref = "the group's name",
    .properties = group_properties,
    .attributes = attributes,
    .check = group_check_properties,
    .apply = apply,
    .remove = remove_group,
};
