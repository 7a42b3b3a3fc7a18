#include "resources/service/releases.h"

#include "resources/service/properties.h"
#include "resources/service/settings.h"
#include "services/deployment.h"

struct reply service_group_find(struct aws *aws, const cJSON *properties, struct service_ref service)
{
    struct group_ref named = {json_text(properties, "Deployment.ApplicationName"),
                              json_text(properties, "Deployment.DeploymentGroupName")};
    if (!*named.application)
        return reply_of(NULL);
    if (!*named.name)
        return deployment_group_of_service(aws, named.application, service);
    struct reply group = deployment_group_describe(aws, named);
    if (group.body && !same_service(group_service(group.body), service))
        return reply_of(NULL);
    return group;
}

struct reply service_group_by_task_sets(struct aws *aws, const cJSON *service)
{
    json_each(task_set, service_task_sets(service)) {
        if (!is_deployment_id(json_text(task_set, "externalId")))
            continue;
        struct reply deployment = deployment_describe(aws, json_text(task_set, "externalId"));
        if (!deployment.body)
            return deployment;
        return deployment_group_describe(aws, group_ref_of(deployment.body));
    }
    return reply_of(NULL);
}

/* As text, because the order of the placement strategies counts and a release's hash ignores order. */
static const char *what_needs_new_tasks(const cJSON *properties)
{
    cJSON *settings = settings_for_new_tasks(properties);
    if (json_flag(properties, "ForceNewDeployment.EnableForceNewDeployment"))
        json_set(settings, "nonce", json_get(properties, "ForceNewDeployment.ForceNewDeploymentNonce"));
    return json_print(settings);
}

static bool runs_on_fargate(const cJSON *properties)
{
    return json_is(properties, "LaunchType", "FARGATE") ||
           text_starts_with(json_text(properties, "CapacityProviderStrategy.0.CapacityProvider"), "FARGATE");
}

static cJSON *as_deployment(const cJSON *properties, const char *group_name)
{
    if (!properties)
        return NULL;
    cJSON *deployment = json_object();
    json_each(member, json_get(properties, "Deployment"))
        json_set(deployment, member->string, member);
    json_set_text(deployment, "DeploymentGroupName", group_name);
    for (const char *const *name =
             TEXTS("TaskDefinition", "NetworkConfiguration", "PlatformVersion", "CapacityProviderStrategy");
         *name; name++)
        json_set(deployment, *name, json_get(properties, *name));
    /* To Custom::EcsDeployment an absent version is the live one, but to a service it is the latest. */
    if (runs_on_fargate(properties) && !json_get(properties, "PlatformVersion"))
        json_set_text(deployment, "PlatformVersion", "LATEST");
    json_set(deployment, "ContainerName", json_get(properties, "LoadBalancers.0.ContainerName"));
    json_set(deployment, "ContainerPort", json_get(properties, "LoadBalancers.0.ContainerPort"));
    json_set_text(deployment, NEW_TASKS_MEMBER, what_needs_new_tasks(properties));
    return deployment;
}

struct release_request service_release_request(const struct request *req, const char *group_name)
{
    return (struct release_request){req, as_deployment(req->properties, group_name),
                                    as_deployment(req->old_properties, group_name)};
}

bool had_bare_family(const struct request *req)
{
    return is_bare_family(json_text(req->old_properties, "TaskDefinition"));
}

/* A bare family stands for its newest revision, which may be a pipeline's. No image counts as changed then.
 */
const char *earlier_task_definition(const struct request *req, const char *wanted)
{
    if (had_bare_family(req))
        return wanted;
    return json_text(req->old_properties, "TaskDefinition");
}

struct deploy_spec service_deploy_spec(const struct request *req, const char *group_name)
{
    struct deploy_spec spec = spec_of_request(service_release_request(req, group_name));
    spec.capacity.service = service_of_properties(req->properties);
    spec.earlier_task_definition = earlier_task_definition(req, json_text(req->properties, "TaskDefinition"));
    return spec;
}
