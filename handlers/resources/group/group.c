/* Custom::EcsDeploymentGroup. */
#include "bluegreen/preflight.h"
#include "bluegreen/propagation.h"
#include "resources/common/ownership.h"
#include "resources/common/request_pair.h"
#include "resources/common/service_change.h"
#include "resources/group/identity.h"
#include "resources/group/pair_change.h"
#include "resources/group/removal.h"
#include "resources/group/settings.h"
#include "resources/types.h"
#include "state.h"

static const struct attribute attributes[] = {
    {"Name", "The group's name"},
    {"Arn", "The group's ARN"},
    {"Id", "CodeDeploy's id for the group"},
    LIVE_AND_IDLE_ATTRIBUTES,
    {"TargetGroup1FullName", "The first target group as a CloudWatch dimension, for metric math over both"},
    {"TargetGroup2FullName", "The second, likewise"},
    {0},
};

struct group_state {
    bool is_checked; /* the pre-flight checks have passed */
};

static struct group_state *group_state(struct request *req)
{
    static const struct saved_field fields[] = {
        SAVED("checked", struct group_state, is_checked),
        {0},
    };
    return run_state(req->run, (struct saved_struct){"group", sizeof(struct group_state), fields});
}

static const char *own_arn(const struct request *req, const char *name)
{
    return deployment_group_arn(req->aws,
                                (struct group_ref){json_text(req->properties, "ApplicationName"), name});
}

static cJSON *attributes_of(const struct request *req, const char *name, const cJSON *group,
                            const struct pair *pair)
{
    cJSON *values = pair_attributes(pair);
    json_set_text(values, "Name", name);
    json_set_text(values, "Arn", own_arn(req, name));
    json_set_text(values, "Id", json_text(group, "deploymentGroupId"));
    json_set_text(values, "TargetGroup1FullName", arn_resource(pair->members[0].arn));
    json_set_text(values, "TargetGroup2FullName", arn_resource(pair->members[1].arn));
    return values;
}

static struct pair earlier_pair(const struct request *req)
{
    const cJSON *settings = group_settings(req->old_properties);
    return pair_named(group_target_groups(settings), group_service(settings));
}

/* Reads the pair, and runs the checks unless an earlier step has. The group itself works without the pair. */
static struct progress run_checks(struct request *req, struct pair *pair, bool service_changes)
{
    struct preflight subject = {group_settings(req->properties), pair,
                                .traffic_must_be_right = service_changes};
    const struct error *error = pair_read_of_group(req->aws, subject.group, pair);
    if (error)
        subject.pair = NULL;
    error = downgrade_denial_to_warning(req->run, error);
    if (error)
        return failed(error);
    if (req->is_rollback || group_state(req)->is_checked)
        return done();

    if (subject.pair)
        error = check_service_change(req, earlier_pair(req), pair);
    if (!error)
        error = preflight_run(req->run, subject, check_mode_named(json_text(req->properties, "Preflight")));
    group_state(req)->is_checked = !error;
    return await_new_route(req->run, done_unless(error));
}

static struct progress after_refusal(struct request *req, const struct error *error)
{
    if (!error_has_code(error, "ECSServiceMappingLimitExceededException"))
        return await_new_role(req->run, error);
    return failed(
        error_explain(error,
                      "Service %s already has a deployment group, and can have only one. Remove that one, or "
                      "take it over with AdoptExisting: true and no other name or application than it has.",
                      service_title(service_named_in(json_get(req->properties, "ECSServices.0")))));
}

static struct progress create(struct request *req, const char *name)
{
    struct pair pair;
    struct progress progress = run_checks(req, &pair, request_changes_service(req));
    if (!is_done(progress))
        return progress;

    cJSON *input = group_settings(req->properties);
    json_set_text(input, "deploymentGroupName", name);
    json_set(input, "tags", tags_to_list(ownership_tags(req, NULL)));
    struct reply created = codedeploy(req->aws, "CreateDeploymentGroup", input);
    if (!created.error)
        return done_with(req, name, attributes_of(req, name, created.body, &pair));

    /* Either error can mean that a duplicate of this request got there first, which the next looks will show.
     */
    bool is_taken = text_is_one_of(created.error->code, TEXTS("DeploymentGroupAlreadyExistsException",
                                                              "ECSServiceMappingLimitExceededException"));
    if (is_taken) {
        progress = await_steady(req->run, "the deployment group", NULL);
        if (!is_done(progress))
            return progress;
    }
    return after_refusal(req, created.error);
}

/* A rollback that cannot touch the listeners still takes back the other settings. */
static struct progress prepare_pair_change(struct request *req, const cJSON *group, struct pair *pair,
                                           cJSON *changes)
{
    if (!json_get(changes, "loadBalancerInfo"))
        return done();
    struct progress progress = await_new_route(req->run, clear_way_for_pair(req, group, pair));
    if (rollback_is_blocked(req, progress)) {
        json_set(changes, "loadBalancerInfo", NULL);
        json_set(changes, "ecsServices", NULL);
    }
    return rollback_may_skip(req, progress,
                             "The rollback left LoadBalancerInfo and the service as they are.");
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

static struct progress update(struct request *req, const char *name, const cJSON *group, const cJSON *tags)
{
    struct pair pair;
    cJSON *changes = group_changes(req->properties, group, req->is_rollback ? req->old_properties : NULL);
    struct progress progress = run_checks(req, &pair, json_get(changes, "ecsServices") != NULL);
    if (is_done(progress))
        progress = prepare_pair_change(req, group, &pair, changes);
    if (!is_done(progress))
        return progress;

    if (!is_owned_by(tags, req->owner))
        warn_of_adopted_settings(req, changes);
    const struct error *error = tags_write(req->aws, own_arn(req, name), tags, ownership_tags(req, tags));
    if (!error && !json_is_empty(changes)) {
        json_set(changes, "applicationName", json_get(group, "applicationName"));
        json_set_text(changes, "currentDeploymentGroupName", name);
        error = codedeploy(req->aws, "UpdateDeploymentGroup", changes).error;
    }
    if (error)
        return after_refusal(req, error);
    return done_with(req, name, attributes_of(req, name, group, &pair));
}

static struct progress apply(struct request *req)
{
    const struct error *error = group_check_topics(req->aws, req->properties);
    if (error)
        return failed(error);
    struct progress progress = group_clear_failed_replacement(req);
    if (!is_done(progress))
        return progress;
    struct group_identity identity = group_identify(req);
    if (identity.error)
        return failed(identity.error);
    if (!identity.group)
        return create(req, identity.name);

    struct reply tags = ownership_read(req, own_arn(req, identity.name));
    if (tags.error)
        return failed(tags.error);
    if (!is_owned_by(tags.body, req->owner))
        progress = await_steady_tags(req->run, own_arn(req, identity.name), tags.body);
    if (!is_done(progress))
        return progress;
    const char *misfit = NULL;
    if (!group_names_service(identity.group, req->properties))
        misfit = "it is for another service";
    const struct error *objection =
        ownership_objection(req, tags.body, text_format("Deployment group %s", identity.name), misfit);
    if (objection)
        return failed(objection);
    return update(req, identity.name, identity.group, tags.body);
}

static cJSON *attributes_as_they_are(struct request *req)
{
    struct reply group = group_describe_in(req, req->properties, req->id);
    struct pair pair;
    const struct error *error = pair_read_of_group(req->aws, group_settings(req->properties), &pair);
    if (error)
        run_note(req->run, "The pair could not be read. %s", error->message);
    return attributes_of(req, req->id, group.body, &pair);
}

const struct resource_type deployment_group_type = {
    .name = "Custom::EcsDeploymentGroup",
    .ref = "the group's name",
    .properties = group_properties,
    .attributes = attributes,
    .check = group_check_properties,
    .apply = apply,
    .remove = group_remove,
    .if_rollback_gives_up = "The rollback left the deployment group as it is.",
    .attributes_as_they_are = attributes_as_they_are,
};
