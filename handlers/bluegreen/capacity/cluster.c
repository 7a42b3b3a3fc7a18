#include "bluegreen/capacity/cluster.h"

#include "bluegreen/capacity/fit.h"
#include "services/container_instances.h"

static const char *placement_filter(const cJSON *service, const cJSON *task_definition)
{
    cJSON *constraints = json_list();
    json_push_all(constraints, json_get(service, "placementConstraints"));
    json_push_all(constraints, json_get(task_definition, "placementConstraints"));
    cJSON *expressions = json_list();
    json_each(constraint, constraints)
        if (json_is(constraint, "type", "memberOf"))
            json_push(expressions, json_get(constraint, "expression"));
    if (json_count(expressions, "") < 2)
        return json_text(expressions, "0");
    return text_format("(%s)", json_join(expressions, ") and ("));
}

static struct reply running_tasks(struct aws *aws, struct service_ref service)
{
    struct reply arns = service_task_arns(aws, service, "RUNNING");
    if (arns.error)
        return arns;
    return tasks_describe(aws, service.cluster, arns.body);
}

struct reply cluster_candidates(struct aws *aws, struct service_ref service_ref, const cJSON *service,
                                const cJSON *task_definition, const cJSON *strategy)
{
    /* Where the tasks run now matters only under distinctInstance. */
    struct reply tasks = reply_of(NULL);
    if (demand_of(task_definition, service).one_per_instance)
        tasks = running_tasks(aws, service_ref);
    if (tasks.error)
        return tasks;
    struct reply instances =
        container_instances_list(aws, service_ref.cluster, placement_filter(service, task_definition));
    if (instances.error)
        return instances;

    const struct json_index *hosts = json_index(tasks.body, "containerInstanceArn");
    cJSON *candidates = json_list();
    json_each(instance, instances.body) {
        if (strategy && !json_find(strategy, "CapacityProvider", json_text(instance, "provider")))
            continue;
        json_set_flag(json_push(candidates, instance), "hosts",
                      json_lookup(hosts, json_text(instance, "arn")) != NULL);
    }
    return reply_of(candidates);
}

static bool scales_by_itself(const cJSON *provider)
{
    return !json_get(provider, "autoScalingGroupProvider") ||
           json_is(provider, "autoScalingGroupProvider.managedScaling.status", "ENABLED");
}

const struct error *cluster_is_fixed(struct aws *aws, const cJSON *service, const cJSON *strategy,
                                     bool *is_fixed)
{
    *is_fixed = false;
    if (!strategy) {
        const char *launch_type =
            text_or(json_text(service_primary(service), "launchType"), json_text(service, "launchType"));
        *is_fixed = text_is_one_of(launch_type, TEXTS("", "EC2", "EXTERNAL"));
        return NULL;
    }
    if (text_starts_with(json_text(strategy, "0.CapacityProvider"), "FARGATE"))
        return NULL;

    struct reply providers = capacity_providers_describe(aws, json_pluck(strategy, "CapacityProvider"));
    json_each(provider, providers.body)
        if (scales_by_itself(provider))
            return NULL;
    *is_fixed = !json_is_empty(providers.body);
    return providers.error;
}
