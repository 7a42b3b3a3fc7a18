/* Custom::EcsDeployment. The work is done by bluegreen/deploy/, from the spec that a request comes to. */
#include "bluegreen/deploy/deploy.h"
#include "bluegreen/deploy/target.h"
#include "resources/common/request_pair.h"
#include "resources/deployment/properties.h"
#include "resources/deployment/request_spec.h"
#include "resources/types.h"

static const struct attribute attributes[] = {
    {"DeploymentId", "The deployment that the last event made; empty if it needed none"},
    {"TaskDefinitionArn", "What was live at this resource's last event"},
    LIVE_AND_IDLE_ATTRIBUTES,
    {0},
};

static const char *physical_id(const struct request *req)
{
    return text_format("deployment-%s", req->owner);
}

static bool has_just_deployed_it(struct request *req)
{
    return !req->is_rollback && *deploy_deployment_id(req->run);
}

static void warn_if_not_live(struct request *req, struct deploy_spec spec, const struct pair *pair)
{
    spec.leaves_fixed_platform_version = false;
    if (has_just_deployed_it(req) || !spec_would_change(&spec, pair->service))
        return;
    if (req->is_rollback && !pair->service)
        return;
    const char *remedy = "Nothing was deployed; a new ForceToken would.";
    if (req->type == REQUEST_CREATE)
        remedy = "Nothing was deployed; DeployOnCreate: true or a new ForceToken would.";
    if (req->is_rollback)
        remedy = "A rollback takes back only what this resource deployed; a new ForceToken would deploy it.";
    run_warn(
        req->run,
        "Service %s runs %s, and this resource's release (%s) differs from that or from its settings. %s",
        service_title(pair->service_ref),
        text_or(release_in_service(pair->service).task_definition, "nothing"),
        spec.appspec.release.task_definition, remedy);
}

static cJSON *attributes_of(struct request *req, const struct pair *pair)
{
    cJSON *values = pair_attributes(pair);
    json_set_text(values, "DeploymentId", deploy_deployment_id(req->run));
    json_set_text(values, "TaskDefinitionArn", json_text(service_primary(pair->service), "taskDefinition"));
    return values;
}

static const struct error *read_target(struct request *req, struct deploy_target *target)
{
    /* A missing group may be what failed the Update, and must not fail its rollback too. */
    if (req->is_rollback)
        return deploy_target_read(req->aws, group_named_in(req->properties), target);
    return deploy_target_require(req->aws, group_named_in(req->properties), target);
}

static struct progress apply(struct request *req)
{
    struct deploy_spec spec = spec_of_request(req);
    /* If the earlier release is not back, the stack's cleanup would delete what the live one uses. */
    struct progress progress = rollback_must_finish(req, deploy_step(req->run, &spec));
    if (!is_done(progress))
        return progress;

    struct deploy_target target;
    const struct error *error = read_target(req, &target);
    if (error)
        return failed(error);
    progress = deploy_await_promotion(req->run, &target.pair);
    if (!is_done(progress))
        return progress;
    warn_if_not_live(req, spec, &target.pair);
    return done_with(req, text_or(req->id, physical_id(req)), attributes_of(req, &target.pair));
}

static cJSON *attributes_as_they_are(struct request *req)
{
    struct deploy_target target;
    const struct error *error = read_target(req, &target);
    if (error)
        run_note(req->run, "The service could not be read. %s", error->message);
    return attributes_of(req, &target.pair);
}

static struct progress undo(struct request *req)
{
    struct deploy_spec spec = spec_of_request(req);
    return deploy_undo(req->run, &spec);
}

static struct progress remove_deployment(struct request *req)
{
    if (!text_equal(req->id, physical_id(req)) && !request_may_clear_remains(req))
        return done();
    struct deploy_spec spec = spec_of_request(req);
    return deploy_withdraw(req->run, &spec);
}

const struct resource_type deployment_type = {
    .name = "Custom::EcsDeployment",
    .ref = "an id that never changes",
    .properties = deployment_properties,
    .attributes = attributes,
    .apply = apply,
    .remove = remove_deployment,
    .undo = undo,
    .if_rollback_gives_up = "The attributes could not be read.",
    .attributes_as_they_are = attributes_as_they_are,
};
