#include "capacity/cluster.h"

#include "capacity/fit.h"
#include "domain/service.h"

struct reply cluster_instances(struct request *req, const char *cluster, const char *filter)
{
    static const struct aws_batch_call describe = {
        AWS_ECS, "DescribeContainerInstances", "containerInstances",
        100,     "containerInstances",         instance_digest};
    struct reply arns =
        aws_list(req->aws, AWS_ECS, "ListContainerInstances",
                 json_of("cluster", cluster, "filter", text_or(filter, NULL)), "containerInstanceArns");
    return arns.error ? arns : aws_describe(req->aws, &describe, json_of("cluster", cluster), arns.body);
}

static const char *placement_filter(const cJSON *service, const cJSON *task_definition)
{
    cJSON *constraints = json_list();
    json_push_all(constraints, json_get(service, "placementConstraints"));
    json_push_all(constraints, json_get(task_definition, "placementConstraints"));
    cJSON *expressions = json_list();
    json_each(constraint, constraints)
        if (json_is(constraint, "type", "memberOf"))
            json_push(expressions, json_get(constraint, "expression"));
    return json_count(expressions, "") > 1 ? text_format("(%s)", json_join(expressions, ") and ("))
                                           : json_text(expressions, "0");
}

struct reply cluster_candidates(struct request *req, const cJSON *service_reference, const cJSON *service,
                                const cJSON *task_definition, const cJSON *strategy)
{
    const char *cluster = json_text(service_reference, "ClusterName");
    struct reply tasks = demand_of(task_definition, service).one_per_instance
                             ? service_task_arns(req, service_reference, "RUNNING")
                             : reply_of(NULL);
    if (!tasks.error)
        tasks = tasks_describe(req, cluster, tasks.body);
    struct reply instances =
        tasks.error ? tasks : cluster_instances(req, cluster, placement_filter(service, task_definition));
    if (instances.error)
        return instances;

    const struct json_index *hosts = json_index(tasks.body, "containerInstanceArn");
    cJSON *candidates = json_list();
    json_each(instance, instances.body)
        if (json_is_empty(strategy) ||
            json_find(strategy, "CapacityProvider", json_text(instance, "provider")))
            json_set_flag(json_push(candidates, instance), "hosts",
                          json_lookup(hosts, json_text(instance, "arn")) != NULL);
    return reply_of(candidates);
}

const struct error *cluster_is_fixed(struct request *req, const cJSON *service, const cJSON *strategy,
                                     bool *is_fixed)
{
    const char *launch_type =
        text_or(json_text(service_primary(service), "launchType"), json_text(service, "launchType"));
    *is_fixed = json_is_empty(strategy) && text_is_one_of(launch_type, TEXTS("", "EC2", "EXTERNAL"));
    if (json_is_empty(strategy) || text_starts_with(json_text(strategy, "0.CapacityProvider"), "FARGATE"))
        return NULL;

    const cJSON *input = json_with("capacityProviders", json_pluck(strategy, "CapacityProvider"));
    struct reply providers =
        aws_list(req->aws, AWS_ECS, "DescribeCapacityProviders", input, "capacityProviders");
    *is_fixed = !json_is_empty(providers.body);
    json_each(provider, providers.body)
        if (!json_get(provider, "autoScalingGroupProvider") ||
            json_is(provider, "autoScalingGroupProvider.managedScaling.status", "ENABLED"))
            *is_fixed = false;
    return providers.error;
}
