#include "bluegreen/release.h"

#include "services/ecs.h"

static const char *text_member(const cJSON *object, const char *name)
{
    return text_trim(json_text(json_member_any_case(object, name), ""));
}

static long number_member(const cJSON *object, const char *name)
{
    return json_int(json_member_any_case(object, name), "");
}

static const cJSON *list_member(const cJSON *object, const char *name)
{
    const cJSON *list = json_member_any_case(object, name);
    if (json_is_empty(list))
        return NULL;
    if (!cJSON_IsArray(list))
        return json_list_of(list);
    return list;
}

static const cJSON *network_described(const cJSON *settings)
{
    const cJSON *awsvpc =
        json_member_any_case(json_member_any_case(settings, "NetworkConfiguration"), "AwsvpcConfiguration");
    if (json_is_empty(awsvpc))
        return NULL;
    bool is_public = text_equal_any_case(text_member(awsvpc, "AssignPublicIp"), "ENABLED");
    cJSON *network = json_with("Subnets", list_member(awsvpc, "Subnets"));
    json_set(network, "SecurityGroups", list_member(awsvpc, "SecurityGroups"));
    json_set_text(network, "AssignPublicIp", is_public ? "ENABLED" : "DISABLED");
    return network;
}

static const cJSON *strategy_described(const cJSON *settings)
{
    const cJSON *described = list_member(settings, "CapacityProviderStrategy");
    if (!described)
        return NULL;
    cJSON *strategy = json_list();
    json_each(each, described) {
        const char *name = text_after_last(text_member(each, "CapacityProvider"), '/');
        cJSON *item = json_push(strategy, json_of("CapacityProvider", name));
        json_set_int(item, "Base", number_member(each, "Base"));
        json_set_int(item, "Weight", number_member(each, "Weight"));
    }
    return strategy;
}

struct release release_described(const cJSON *settings, const cJSON *load_balancer)
{
    return (struct release){
        .task_definition = task_definition_name(text_member(settings, "TaskDefinition")),
        .container_name = text_member(load_balancer, "ContainerName"),
        .container_port = number_member(load_balancer, "ContainerPort"),
        .network = network_described(settings),
        .platform_version = text_member(settings, "PlatformVersion"),
        .strategy = strategy_described(settings),
    };
}

struct release release_in_service(const cJSON *service)
{
    const cJSON *primary = service_primary(service);
    if (!primary)
        primary = service;
    const cJSON *load_balancer = json_get(primary, "loadBalancers.0");
    if (!load_balancer)
        load_balancer = json_get(service, "loadBalancers.0");
    return release_described(primary, load_balancer);
}

static const cJSON *network_completed(const cJSON *network, const cJSON *defaults)
{
    if (!network)
        return defaults;
    if (json_get(network, "SecurityGroups"))
        return network;
    /* An AppSpec has no way to ask for the VPC's default security group, so the present ones stay. */
    cJSON *completed = json_copy(network);
    json_set(completed, "SecurityGroups", json_get(defaults, "SecurityGroups"));
    return completed;
}

struct release release_completed(struct release release, struct release defaults)
{
    release.task_definition = text_or(release.task_definition, defaults.task_definition);
    release.container_name = text_or(release.container_name, defaults.container_name);
    if (release.container_port == 0)
        release.container_port = defaults.container_port;
    release.network = network_completed(release.network, defaults.network);
    release.platform_version = text_or(release.platform_version, defaults.platform_version);
    if (!release.strategy)
        release.strategy = defaults.strategy;
    return release;
}

bool release_differs(struct release release, struct release live)
{
    release = release_completed(release, live);
    if (!text_equal(release.task_definition, live.task_definition))
        return true;
    if (!text_equal(release.container_name, live.container_name) ||
        release.container_port != live.container_port)
        return true;
    if (!text_equal(release.platform_version, live.platform_version))
        return true;
    return !json_alike(release.network, live.network) || !json_alike(release.strategy, live.strategy);
}
