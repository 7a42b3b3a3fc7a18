/* Custom::EcsDeployment. The work is done by bluegreen/deploy/, from the spec that a request comes to. */
#include "bluegreen/deploy/deploy.h"
#include "bluegreen/deploy/target.h"
#include "resources/deployment/outcome.h"
#include "resources/deployment/properties.h"
#include "resources/types.h"

static const struct attribute attributes[] = {DEPLOYMENT_ATTRIBUTES, {0}};

static const char *physical_id(const struct request *req)
{
    return text_format("deployment-%s", req->owner);
}

static struct release_request release_request_of(const struct request *req)
{
    return (struct release_request){req, req->properties, req->old_properties};
}

static struct progress read_target(struct request *req, struct deploy_target *target)
{
    /* A missing group may be what failed the Update, and must not fail its rollback too. */
    if (req->is_rollback)
        return done_unless(deploy_target_read(req->aws, group_named_in(req->properties), target));
    return deploy_target_require(req->run, group_named_in(req->properties), target);
}

static struct progress apply(struct request *req)
{
    struct deploy_spec spec = spec_of_request(release_request_of(req));
    /* If the earlier release is not back, the stack's cleanup would delete what the live one uses. */
    struct progress progress = rollback_must_finish(req, deploy_step(req->run, &spec));
    if (!is_done(progress))
        return progress;

    struct deploy_target target;
    progress = read_target(req, &target);
    if (is_done(progress))
        progress = rollback_must_finish(req, deploy_await_promotion(req->run, &target.pair));
    if (!is_done(progress))
        return progress;
    warn_if_not_live(release_request_of(req), &target.pair);
    return done_with(req, text_or(req->id, physical_id(req)), deployment_attributes(req->run, &target.pair));
}

static cJSON *attributes_as_they_are(struct request *req)
{
    struct deploy_target target;
    const struct error *error = read_target(req, &target).error;
    if (error)
        run_note(req->run, "The service could not be read. %s", error->message);
    return deployment_attributes(req->run, &target.pair);
}

static struct progress undo(struct request *req)
{
    struct deploy_spec spec = spec_of_request(release_request_of(req));
    return deploy_undo(req->run, &spec);
}

static struct progress remove_deployment(struct request *req)
{
    if (!text_equal(req->id, physical_id(req)) && !request_may_clear_remains(req))
        return done();
    struct deploy_spec spec = spec_of_request(release_request_of(req));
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
