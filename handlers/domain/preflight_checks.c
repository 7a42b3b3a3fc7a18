/* The checks themselves: facts in, findings out. */
#include "domain/deployment_group.h"
#include "domain/forward.h"
#include "domain/preflight.h"
#include "domain/routes.h"

#define FIND(list, ...) json_push_text(list, text_format(__VA_ARGS__))

static void check_codedeploy(const struct preflight *subject, struct diagnosis found)
{
    if (subject->application && !json_is(subject->application, "computePlatform", "ECS"))
        FIND(found.failures, "Application %s is for the %s platform; it needs ComputePlatform: ECS.",
             json_text(subject->group, "applicationName"),
             json_text(subject->application, "computePlatform"));

    const char *routing = text_or(json_text(subject->config, "trafficRoutingConfig.type"), "AllAtOnce");
    if (is_on_network_load_balancer(group_listener(subject->group, "prodTrafficRoute")) &&
        !text_equal(routing, "AllAtOnce"))
        FIND(found.failures,
             "%s shifts traffic gradually, which CodeDeploy cannot do on a Network Load Balancer; use "
             "CodeDeployDefault.ECSAllAtOnce.",
             json_text(subject->config, "deploymentConfigName"));
}

static void check_service(const struct pair *pair, struct diagnosis found)
{
    const char *title = service_title(pair->service_reference);
    const char *controller = text_or(json_text(pair->service, "deploymentController.type"), "ECS");
    const char *serving = json_text(service_primary(pair->service), "loadBalancers.0.targetGroupArn");
    if (!pair->service)
        FIND(found.failures,
             "Service %s is missing or inactive; check the names, and that this resource depends on it.",
             title);
    else if (!text_equal(controller, "CODE_DEPLOY"))
        FIND(found.failures,
             "Service %s has the %s deployment controller; it needs DeploymentController: {Type: "
             "CODE_DEPLOY}.",
             title, controller);
    if (*serving && !pair_includes(pair, serving))
        FIND(found.failures,
             "Service %s runs in target group %s, which is neither of the pair; name that group.", title,
             target_group_name(serving));
}

static void check_groups(const struct preflight *subject, struct diagnosis found)
{
    const struct pair_member *members = subject->pair->members;
    const char *load_balancer = load_balancer_of(group_listener(subject->group, "prodTrafficRoute"));
    if (same_target_group(members[0].reference, members[1].reference))
        FIND(found.failures, "Both target groups are %s; blue/green needs two.", members[0].reference);

    for (const struct pair_member *member = members; member < members + 2; member++) {
        const char *attached_to = text_or(json_text(member->group, "LoadBalancerArns.0"), load_balancer);
        if (!member->group)
            FIND(found.failures, "Target group %s does not exist.", member->reference);
        else if (!text_equal(attached_to, load_balancer))
            FIND(found.failures,
                 "Target group %s belongs to %s, but the production listener to %s; they need one load "
                 "balancer.",
                 member->reference, arn_resource(attached_to), arn_resource(load_balancer));
    }
}

static bool is_missing(const struct preflight *subject, const char *listener)
{
    json_each(route, subject->routes)
        if (text_equal(route_listener(route), listener))
            return false;
    return subject->routes && *listener;
}

static void check_listeners(const struct preflight *subject, struct diagnosis found)
{
    const char *production = group_listener(subject->group, "prodTrafficRoute");
    const char *test = group_listener(subject->group, "testTrafficRoute");
    if (is_missing(subject, production))
        FIND(found.failures, "The production listener %s does not exist.", production);
    if (*test && !text_equal(load_balancer_of(test), load_balancer_of(production)))
        FIND(found.failures,
             "The test and production listeners belong to different load balancers; they need one.");
    else if (is_missing(subject, test))
        FIND(found.failures, "The test listener %s does not exist.", test);
}

static void check_route(const struct preflight *subject, const cJSON *route, struct diagnosis found)
{
    const struct pair *pair = subject->pair;
    const cJSON *actions = route_actions(route);
    const char *idle = target_group_name(pair->idle);
    /* Under a deployment, that is just what the idle group should get. */
    bool is_deploying =
        !subject->traffic_must_be_right && json_count(service_task_sets(pair->service), "") > 1;
    bool feeds_idle = !is_deploying && forward_weight(actions, pair->idle) > 0;
    cJSON *serious = subject->traffic_must_be_right ? found.failures : found.warnings;

    if (text_equal(route_listener(route), group_listener(subject->group, "prodTrafficRoute"))) {
        if (feeds_idle)
            FIND(serious,
                 "%s sends traffic to the idle group %s, so deployments fail with \"Primary taskset target "
                 "group must be behind listener\"; point it at %s.",
                 route_title(route), idle, target_group_name(pair->live));
        if (pair_shares_actions(pair, actions))
            FIND(serious,
                 "%s shares the pair with a third target group, which CodeDeploy refuses; give that one a "
                 "rule of its own.",
                 route_title(route));
    } else if (text_equal(route_listener(route), group_listener(subject->group, "testTrafficRoute"))) {
        if (feeds_idle)
            FIND(found.warnings,
                 "%s, the test listener, forwards to the idle group %s, which can fail a deployment; "
                 "Custom::TargetGroupAssociation corrects that.",
                 route_title(route), idle);
    } else if (!feeds_idle && forward_weight(actions, pair->live) > 0 && !route_is_anchor_shaped(route)) {
        FIND(found.warnings,
             "%s forwards to the live group only, on a listener that the deployment group does not name: it "
             "will answer 503 after the swap.",
             route_title(route));
    }
}

static void check_routes(const struct preflight *subject, struct diagnosis found)
{
    bool idle_is_attached = false;
    json_each(route, subject->routes) {
        if (pair_is_in_actions(subject->pair, route_actions(route)))
            check_route(subject, route, found);
        idle_is_attached =
            idle_is_attached || forward_weight(route_actions(route), subject->pair->idle) != NOT_IN_ACTION;
    }
    if (!idle_is_attached && !is_on_network_load_balancer(group_listener(subject->group, "prodTrafficRoute")))
        FIND(found.warnings,
             "The idle group %s is attached to no listener, so new tasks are not health-checked before "
             "traffic moves; Custom::TargetGroupAssociation attaches it.",
             target_group_name(subject->pair->idle));
}

/* The port mapping that the load balancer uses, or NULL. */
static const cJSON *served_mapping(const struct preflight *subject, struct diagnosis found)
{
    const cJSON *served = subject->release;
    if (!served)
        served = json_get(subject->pair ? subject->pair->service : NULL, "loadBalancers.0");
    const char *name = json_text(served, subject->release ? "ContainerName" : "containerName");
    long port = json_int(served, subject->release ? "ContainerPort" : "containerPort");
    const cJSON *containers = json_get(subject->task_definition, "containerDefinitions");
    const cJSON *container = json_find(containers, "name", name);
    json_each(mapping, json_get(container, "portMappings"))
        if (json_int(mapping, "containerPort") == port)
            return mapping;

    const char *definition = text_after_last(json_text(subject->task_definition, "taskDefinitionArn"), '/');
    if (subject->release && !container)
        FIND(found.failures, "Task definition %s has no container named %s, only %s; set ContainerName.",
             definition, name, json_join(json_pluck(containers, "name"), ", "));
    else if (subject->release)
        FIND(found.failures,
             "Container %s of task definition %s has no mapping for port %ld; set ContainerPort.", name,
             definition, port);
    return NULL;
}

static void check_ports(const struct preflight *subject, struct diagnosis found)
{
    const char *mode = text_or(json_text(subject->task_definition, "networkMode"), "bridge");
    const char *needed_type = text_equal(mode, "awsvpc") ? "ip" : "instance";
    const cJSON *mapping = served_mapping(subject, found);
    long host_port = json_int(mapping, text_equal(mode, "host") ? "containerPort" : "hostPort");
    bool uses_host_port = mapping && !text_equal(mode, "awsvpc");
    if (uses_host_port && host_port)
        FIND(found.warnings,
             "Host port %ld is fixed, which allows one task on an instance, so the new tasks need instances "
             "of their own; hostPort 0 in bridge mode avoids that.",
             host_port);

    for (int i = 0; subject->pair && i < 2; i++) {
        const cJSON *group = subject->pair->members[i].group;
        const char *name = json_text(group, "TargetGroupName");
        const char *health_port = text_or(json_text(group, "HealthCheckPort"), "traffic-port");
        if (group && !json_is(group, "TargetType", needed_type))
            FIND(found.failures,
                 "Target group %s has target type %s, but network mode %s needs TargetType: %s.", name,
                 json_text(group, "TargetType"), mode, needed_type);
        if (uses_host_port && !host_port && !text_equal(health_port, "traffic-port"))
            FIND(found.warnings,
                 "Target group %s checks health on port %s, but with hostPort 0 each task has a port of its "
                 "own; use HealthCheckPort: traffic-port.",
                 name, health_port);
    }
}

struct diagnosis preflight_judge(const struct preflight *subject)
{
    struct diagnosis found = {
        .failures = json_list(),
        .warnings = json_list(),
        .misses_listener = is_missing(subject, group_listener(subject->group, "prodTrafficRoute")) ||
                           is_missing(subject, group_listener(subject->group, "testTrafficRoute")),
    };
    check_codedeploy(subject, found);
    if (subject->pair) {
        check_service(subject->pair, found);
        check_groups(subject, found);
    }
    check_listeners(subject, found);
    if (subject->release && subject->task_definition &&
        !json_is(subject->task_definition, "status", "ACTIVE"))
        FIND(found.failures,
             "Task definition %s is inactive, so no new task can use it; register it again, and set "
             "UpdateReplacePolicy: Retain on it.",
             json_text(subject->release, "TaskDefinition"));
    if (subject->task_definition)
        check_ports(subject, found);
    if (subject->pair && subject->routes && *subject->pair->live && *subject->pair->idle &&
        !text_equal(subject->pair->live, subject->pair->idle))
        check_routes(subject, found);
    return found;
}
