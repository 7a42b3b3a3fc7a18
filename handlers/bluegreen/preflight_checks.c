#include "bluegreen/preflight_checks.h"

#include "bluegreen/how_to.h"
#include "bluegreen/preflight_routes.h"
#include "services/deployment_group.h"
#include "services/routes.h"

static void check_codedeploy(const struct preflight *subject, struct findings *findings)
{
    const char *application = json_text(subject->group, "applicationName");
    const char *platform = json_text(subject->application, "computePlatform");
    if (subject->application && !text_equal(platform, "ECS"))
        FIND(findings, "WrongComputePlatform", SEVERITY_FAIL, application,
             .text = text_format("Application %s is for the %s platform", application, platform),
             .remedy = "it needs ComputePlatform: ECS");

    const char *listener = group_production_listener(subject->group);
    const char *routing = text_or(json_text(subject->config, "trafficRoutingConfig.type"), "AllAtOnce");
    if (is_on_network_load_balancer(listener) && !text_equal(routing, "AllAtOnce"))
        FIND(findings, "GradualShiftOnNetworkLoadBalancer", SEVERITY_FAIL, listener,
             .text = text_format(
                 "%s shifts traffic gradually, which CodeDeploy cannot do on a Network Load Balancer",
                 json_text(subject->config, "deploymentConfigName")),
             .remedy = "use CodeDeployDefault.ECSAllAtOnce");
}

static void check_service(const struct pair *pair, struct findings *findings)
{
    const char *title = service_title(pair->service_ref);
    if (!pair->service) {
        FIND(findings, "ServiceMissing", SEVERITY_FAIL, title,
             .text = text_format("Service %s is missing or inactive", title),
             .remedy = "check the names, and that this resource depends on it");
        return;
    }

    const char *arn = json_text(pair->service, "serviceArn");
    const char *controller = text_or(json_text(pair->service, "deploymentController.type"), "ECS");
    if (!text_equal(controller, "CODE_DEPLOY"))
        FIND(findings, "WrongController", SEVERITY_FAIL, arn,
             .text = text_format("Service %s has the %s deployment controller", title, controller),
             .remedy = "CodeDeploy needs a CODE_DEPLOY service: see " HOW_TO_LEAVE_ROLLING);

    const char *primary_group = pair_primary_group(pair);
    if (*primary_group && !pair_includes(pair, primary_group))
        FIND(findings, "ServiceOutsidePair", SEVERITY_FAIL, arn,
             .text = text_format("Service %s runs in target group %s, which is neither of the pair", title,
                                 target_group_name(primary_group)),
             .remedy =
                 "keep that group in the pair: see " HOW_TO_REPLACE_GROUPS ", or " HOW_TO_REPLACE_SERVICE);
}

static void check_groups(const struct preflight *subject, struct findings *findings)
{
    const struct pair_member *members = subject->pair->members;
    if (same_target_group(members[0].reference, members[1].reference))
        FIND(findings, "SameTargetGroupTwice", SEVERITY_FAIL, text_or(members[0].arn, members[0].reference),
             .text = text_format("Both target groups are %s", members[0].reference),
             .remedy = "blue/green needs two");

    const char *load_balancer = load_balancer_of(group_production_listener(subject->group));
    for (const struct pair_member *member = members; member < members + 2; member++) {
        const char *attached_to = text_or(json_text(member->group, "LoadBalancerArns.0"), load_balancer);
        if (!member->group)
            FIND(findings, "TargetGroupMissing", SEVERITY_FAIL, member->reference,
                 .text = text_format("Target group %s does not exist", member->reference));
        else if (!text_equal(attached_to, load_balancer))
            FIND(findings, "TargetGroupOnOtherLoadBalancer", SEVERITY_FAIL, member->arn,
                 .text =
                     text_format("Target group %s belongs to %s, but the production listener to %s",
                                 member->reference, arn_resource(attached_to), arn_resource(load_balancer)),
                 .remedy =
                     "another load balancer takes a new pair and a new service: see " HOW_TO_REPLACE_SERVICE);
    }
}

static bool is_missing(const struct preflight *subject, const char *listener)
{
    if (!subject->routes || !*listener)
        return false;
    json_each(route, subject->routes)
        if (text_equal(route_listener(route), listener))
            return false;
    return true;
}

static void check_listeners(const struct preflight *subject, struct findings *findings)
{
    const char *production = group_production_listener(subject->group);
    const char *test = group_test_listener(subject->group);
    if (is_missing(subject, production))
        FIND(findings, FINDING_LISTENER_MISSING, SEVERITY_FAIL, production,
             .text = text_format("The production listener %s does not exist", production));
    if (*test && !text_equal(load_balancer_of(test), load_balancer_of(production)))
        FIND(findings, "ListenersOnTwoLoadBalancers", SEVERITY_FAIL, test,
             .text = "The test and production listeners belong to different load balancers",
             .remedy = "they need one");
    else if (is_missing(subject, test))
        FIND(findings, FINDING_LISTENER_MISSING, SEVERITY_FAIL, test,
             .text = text_format("The test listener %s does not exist", test));
}

static const cJSON *container_named(const cJSON *task_definition, const char *name)
{
    return json_find(json_get(task_definition, "containerDefinitions"), "name", name);
}

static const cJSON *port_mapping(const cJSON *task_definition, const char *container, long port)
{
    json_each(mapping, json_get(container_named(task_definition, container), "portMappings"))
        if (json_int(mapping, "containerPort") == port)
            return mapping;
    return NULL;
}

static void check_release(const struct release *release, const cJSON *definition, struct findings *findings)
{
    const char *arn = json_text(definition, "taskDefinitionArn");
    if (!json_is(definition, "status", "ACTIVE"))
        FIND(findings, "TaskDefinitionInactive", SEVERITY_FAIL, arn,
             .text = text_format("Task definition %s is inactive, so no new task can use it",
                                 release->task_definition),
             .remedy = "register it again, and set UpdateReplacePolicy: Retain on it");

    const char *names = json_join(json_pluck(json_get(definition, "containerDefinitions"), "name"), ", ");
    if (!container_named(definition, release->container_name))
        FIND(findings, "ContainerMissing", SEVERITY_FAIL, arn,
             .text = text_format("Task definition %s has no container named %s, only %s",
                                 task_definition_name(arn), release->container_name, names),
             .remedy = "set ContainerName");
    else if (!port_mapping(definition, release->container_name, release->container_port))
        FIND(findings, "PortNotMapped", SEVERITY_FAIL, arn,
             .text = text_format("Container %s of task definition %s has no mapping for port %ld",
                                 release->container_name, task_definition_name(arn), release->container_port),
             .remedy = "set ContainerPort");
}

/* The port mapping that the load balancer uses, or NULL. */
static const cJSON *served_mapping(const struct preflight *subject)
{
    if (subject->release)
        return port_mapping(subject->task_definition, subject->release->container_name,
                            subject->release->container_port);
    if (!subject->pair)
        return NULL;
    const cJSON *served = json_get(subject->pair->service, "loadBalancers.0");
    return port_mapping(subject->task_definition, json_text(served, "containerName"),
                        json_int(served, "containerPort"));
}

static void check_group_ports(const cJSON *group, const char *mode, bool has_dynamic_port,
                              struct findings *findings)
{
    const char *arn = json_text(group, "TargetGroupArn");
    const char *name = json_text(group, "TargetGroupName");
    const char *needed_type = text_equal(mode, "awsvpc") ? "ip" : "instance";
    if (!json_is(group, "TargetType", needed_type))
        FIND(findings, "WrongTargetType", SEVERITY_FAIL, arn,
             .text =
                 text_format("Target group %s has target type %s, but network mode %s needs TargetType: %s",
                             name, json_text(group, "TargetType"), mode, needed_type));

    const char *health_port = text_or(json_text(group, "HealthCheckPort"), "traffic-port");
    if (has_dynamic_port && !text_equal(health_port, "traffic-port"))
        FIND(findings, "FixedHealthCheckPort", SEVERITY_WARN, arn,
             .text =
                 text_format("Target group %s checks health on port %s, but with hostPort 0 each task has a "
                             "port of its own",
                             name, health_port),
             .remedy = "use HealthCheckPort: traffic-port", .predicts_outage = true);
}

static void check_ports(const struct preflight *subject, struct findings *findings)
{
    const char *mode = text_or(json_text(subject->task_definition, "networkMode"), "bridge");
    const cJSON *mapping = served_mapping(subject);
    long host_port = mapping_host_port(mapping, mode);
    if (host_port > 0)
        FIND(findings, "FixedHostPort", SEVERITY_WARN,
             json_text(subject->task_definition, "taskDefinitionArn"),
             .text =
                 text_format("Host port %ld is fixed, which allows one task on an instance, so the new tasks "
                             "need instances of their own",
                             host_port),
             .remedy = "hostPort 0 in bridge mode avoids that");

    bool has_dynamic_port = mapping && host_port == 0 && !text_equal(mode, "awsvpc");
    for (int i = 0; subject->pair && i < 2; i++)
        if (subject->pair->members[i].group)
            check_group_ports(subject->pair->members[i].group, mode, has_dynamic_port, findings);
}

static bool has_two_groups(const struct pair *pair)
{
    if (!pair || !*pair->live || !*pair->idle)
        return false;
    return !text_equal(pair->live, pair->idle);
}

static void check_against_group(const struct preflight *subject, struct findings *findings)
{
    check_codedeploy(subject, findings);
    if (subject->pair) {
        check_service(subject->pair, findings);
        check_groups(subject, findings);
    }
    check_listeners(subject, findings);
}

void preflight_check(const struct preflight *subject, struct findings *findings)
{
    if (subject->group)
        check_against_group(subject, findings);
    if (subject->task_definition && subject->release)
        check_release(subject->release, subject->task_definition, findings);
    if (subject->task_definition)
        check_ports(subject, findings);
    if (subject->group && subject->routes && has_two_groups(subject->pair))
        preflight_check_routes(subject, findings);
}
