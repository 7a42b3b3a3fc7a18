#include "resources/service/answer.h"

#include "bluegreen/deploy/deploy.h"
#include "resources/deployment/outcome.h"
#include "resources/service/releases.h"
#include "resources/service/settings.h"

const struct attribute service_attributes[] = {
    {"Name", "The service's name"},
    {"ServiceArn", "The service's ARN"},
    DEPLOYMENT_ATTRIBUTES,
    {0},
};

/* Only the deployment group knows the pair. Without one, the service still shows which group is live. */
static const struct error *read_pair(const struct service_job *job, struct pair *pair)
{
    struct request *req = job->req;
    *pair = pair_named(NULL, job->ref);
    struct reply group = reply_of(job->group);
    if (!group.body && *job->state->group_name)
        group = service_group_find(req->aws, req->properties, job->ref);
    if (group.error)
        return group.error;
    if (group.body)
        return pair_read_of_group(req->aws, group.body, pair);

    struct reply service = service_describe(req->aws, job->ref);
    pair->service = service.body;
    pair->live = pair_primary_group(pair);
    if (job->state->arrival == ARRIVAL_CREATED)
        pair->live = service_target_group(service.body);
    return service.error;
}

static cJSON *attributes_of(const struct service_job *job, const char *arn, const struct pair *pair)
{
    cJSON *values = deployment_attributes(job->req->run, pair);
    json_set_text(values, "Name", job->ref.name);
    json_set_text(values, "ServiceArn", arn);
    return values;
}

static void warn_of_what_was_not_written(const struct request *req, const cJSON *service)
{
    const cJSON *count = json_get(req->properties, "DesiredCount");
    if (count && json_int(count, "") != json_int(service, "desiredCount"))
        run_warn(req->run, "The service keeps its count of %ld. DesiredCount is sent only when it changes.",
                 json_int(service, "desiredCount"));
    const cJSON *names = unchangeable_differences(req->properties, service);
    if (!json_is_empty(names))
        run_warn(req->run, "The service differs from the template in what ECS cannot change: %s.",
                 json_join(names, ", "));
}

static void warn_that_nothing_deploys(struct release_request request, const struct pair *pair)
{
    struct run *run = request.req->run;
    struct release release = release_in_properties(request.properties);
    struct release old = release_in_properties(request.old_properties);
    if (release_differs(release, old))
        warn_if_release_differs(
            run, release, pair,
            "It is not live: without Deployment, releases belong to a pipeline or a Custom::EcsDeployment.");
    if (!json_alike(json_get(request.properties, NEW_TASKS_MEMBER),
                    json_get(request.old_properties, NEW_TASKS_MEMBER)))
        run_warn(run,
                 "This update makes a change that reaches only new tasks. Without Deployment, it applies "
                 "from the next release.");
}

static bool drops_strategy(const struct request *req)
{
    if (req->is_rollback || json_get(req->properties, "CapacityProviderStrategy"))
        return false;
    return json_get(req->old_properties, "CapacityProviderStrategy") != NULL;
}

static void warn_of_images_kept_blindly(const struct request *req, const struct pair *pair)
{
    const char *live = release_in_service(pair->service).task_definition;
    if (req->is_rollback || !had_bare_family(req) ||
        !json_is(req->properties, "Deployment.LiveImages", "Keep"))
        return;
    if (!json_is(req->properties, "TaskDefinition", live))
        run_warn(req->run,
                 "The earlier TaskDefinition had no revision, so it cannot be told which images this "
                 "update changed, and the live ones are kept. From now on a new image is deployed.");
}

static const char *why_adoption_deploys_nothing(struct release_request request)
{
    if (!json_get(request.req->properties, "Deployment"))
        return "An adoption deploys nothing.";
    return text_format("An adoption deploys nothing. %s", how_to_deploy_release(request));
}

static void warn_of_what_is_not_live(const struct service_job *job, const struct pair *pair)
{
    const struct request *req = job->req;
    struct release_request request = service_release_request(req, job->state->group_name);
    warn_of_images_kept_blindly(req, pair);
    if (job->state->arrival == ARRIVAL_CREATED)
        return;
    if (drops_strategy(req) && release_in_service(pair->service).strategy)
        run_warn(req->run, "An AppSpec cannot take a CapacityProviderStrategy away, so the live one stays.");
    bool is_adopted = job->state->arrival != ARRIVAL_NONE;
    if (is_adopted || request_may_be_retry(req))
        warn_of_what_was_not_written(req, pair->service);

    if (is_adopted)
        warn_if_release_differs(req->run, release_in_properties(request.properties), pair,
                                why_adoption_deploys_nothing(request));
    else if (json_get(req->properties, "Deployment"))
        warn_if_not_live(request, pair);
    else if (!req->is_rollback)
        warn_that_nothing_deploys(request, pair);
}

struct progress service_answer(struct service_job *job)
{
    struct pair pair;
    const struct error *error = read_pair(job, &pair);
    if (error)
        return failed(error);
    struct progress progress = rollback_must_finish(job->req, deploy_await_promotion(job->req->run, &pair));
    if (!is_done(progress))
        return progress;
    warn_of_what_is_not_live(job, &pair);
    const char *arn = text_or(job->state->arn, job->req->id);
    return done_with(job->req, arn, attributes_of(job, arn, &pair));
}

cJSON *service_attributes_as_they_are(struct request *req)
{
    struct service_job job = service_job_begin_step(req);
    struct pair pair;
    const struct error *error = read_pair(&job, &pair);
    if (error)
        run_note(req->run, "The service could not be read. %s", error->message);
    return attributes_of(&job, req->id, &pair);
}
