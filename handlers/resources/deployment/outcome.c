#include "resources/deployment/outcome.h"

#include "bluegreen/deploy/deploy.h"
#include "services/task_definition.h"

cJSON *deployment_attributes(struct run *run, const struct pair *pair)
{
    cJSON *values = pair_attributes(pair);
    json_set_text(values, "DeploymentId", deploy_deployment_id(run));
    json_set_text(values, "TaskDefinitionArn", json_text(service_primary(pair->service), "taskDefinition"));
    return values;
}

void warn_if_release_differs(struct run *run, struct release release, const struct pair *pair,
                             const char *explanation)
{
    const char *live = release_in_service(pair->service).task_definition;
    struct deploy_spec spec = {.appspec.release = release};
    /* A bare family stands for whichever of its revisions. */
    if (text_equal(release.task_definition, task_definition_family(live)))
        spec.appspec.release.task_definition = "";
    if (spec_would_change(&spec, pair->service))
        run_warn(
            run,
            "Service %s runs %s, and this resource's release (%s) differs from that or from its settings. %s",
            service_title(pair->service_ref), text_or(live, "nothing"), release.task_definition, explanation);
}

const char *how_to_deploy_release(struct release_request request)
{
    if (json_is(request.properties, "LiveImages", "Keep"))
        return "A new ForceToken would deploy its settings and keep the live images; with LiveImages: "
               "Replace, "
               "its images too.";
    if (json_is(request.properties, "LiveImages", "Replace"))
        return "A new ForceToken would deploy it.";
    return "A new ForceToken would deploy it; first set LiveImages: Keep if a pipeline releases the images.";
}

static const char *why_it_was_not_deployed(struct release_request request)
{
    const char *why = "Nothing was deployed.";
    if (request.req->is_rollback)
        why = "A rollback takes back only what this resource deployed.";
    if (request.req->type == REQUEST_CREATE)
        why = "Nothing was deployed, since DeployOnCreate is not set.";
    return text_format("%s %s", why, how_to_deploy_release(request));
}

void warn_if_not_live(struct release_request request, const struct pair *pair)
{
    const struct request *req = request.req;
    if (req->is_rollback && !pair->service)
        return;
    if (!req->is_rollback && *deploy_deployment_id(req->run))
        return;
    struct release release = release_in_properties(request.properties);
    const char *live = release_in_service(pair->service).task_definition;
    if (json_is(request.properties, "LiveImages", "Keep") &&
        task_definition_is_later(live, release.task_definition))
        release.task_definition = live;
    warn_if_release_differs(req->run, release, pair, why_it_was_not_deployed(request));
}
