#include "deployment/release.h"

#include "domain/service.h"

#define AWSVPC "NetworkConfiguration.AwsvpcConfiguration"

static const char *const settings[] = {"NetworkConfiguration", "PlatformVersion", "CapacityProviderStrategy",
                                       NULL};
static const char *const members[] = {
    "TaskDefinition",  "ContainerName",
    "ContainerPort",   "NetworkConfiguration",
    "PlatformVersion", "CapacityProviderStrategy",
    "ForceToken",      NULL,
};

static void copy_members(cJSON *to, const cJSON *from, const char *const *names)
{
    for (; *names; names++)
        if (json_get(from, *names))
            json_set(to, *names, json_get(from, *names));
}

cJSON *release_of(const cJSON *properties)
{
    cJSON *release = json_object();
    copy_members(release, properties, members);
    return release;
}

const char *release_hash(const cJSON *properties)
{
    return text_digest(json_fingerprint(release_of(properties)), 12);
}

const char *task_definition_name(const char *reference)
{
    return text_after_last(reference, '/');
}

cJSON *release_completed(const cJSON *release, const cJSON *defaults)
{
    cJSON *completed = release_of(defaults);
    copy_members(completed, release, members);
    /* An AppSpec has no way to ask for the VPC's default group. */
    cJSON *network = json_edit(completed, AWSVPC);
    if (network && !json_get(network, "SecurityGroups"))
        json_set(network, "SecurityGroups", json_get(defaults, AWSVPC ".SecurityGroups"));
    return completed;
}

static cJSON *release_described(const cJSON *described)
{
    return release_of(schema_absorb(deployment_properties, described));
}

cJSON *release_in_service(const cJSON *service)
{
    const cJSON *primary = service_primary(service);
    const cJSON *served =
        json_get(json_count(primary, "loadBalancers") > 0 ? primary : service, "loadBalancers.0");
    return release_completed(release_described(primary ? primary : service), release_described(served));
}

/* AppSpecs that work differ in the letter case of their keys. */
static const cJSON *member_any_case(const cJSON *object, const char *name)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItem(object, name) : NULL;
}

cJSON *release_in_appspec(const char *content)
{
    const cJSON *appspec = json_parse(content);
    const cJSON *target = json_first(json_first(member_any_case(appspec, "Resources")));
    const cJSON *properties = member_any_case(target, "Properties");
    if (!properties)
        return NULL;

    cJSON *release = release_completed(release_described(properties),
                                       release_described(member_any_case(properties, "LoadBalancerInfo")));
    cJSON *hooks = json_set(release, "Hooks", json_object());
    json_each(hook, member_any_case(appspec, "Hooks"))
        json_each(event, cJSON_IsObject(hook) ? hook : NULL)
            json_set(hooks, event->string, event);
    return release;
}

static bool differs_from_live(const cJSON *wanted, const cJSON *old, const cJSON *live)
{
    json_each(setting, release_completed(wanted, live)) {
        const char *name = setting->string;
        /* ECS reports the version that LATEST stood for, so only a move from a fixed one is a difference. */
        bool follows_latest = text_equal(name, "PlatformVersion") &&
                              text_equal_any_case(json_text(setting, ""), "LATEST") &&
                              text_equal_any_case(text_or(json_text(old, name), "LATEST"), "LATEST");
        if (!follows_latest && !text_equal(name, "ForceToken") && !json_alike(setting, json_get(live, name)))
            return true;
    }
    return false;
}

bool release_needs_deploying(const cJSON *properties, const cJSON *old_properties, const cJSON *live)
{
    const cJSON *wanted = release_of(properties);
    if (!old_properties)
        return differs_from_live(wanted, NULL, live);
    if (!text_equal(json_text(properties, "ForceToken"), json_text(old_properties, "ForceToken")))
        return true;
    return !json_alike(wanted, release_of(old_properties)) && differs_from_live(wanted, old_properties, live);
}

const char *appspec_of(const cJSON *release, const char *task_definition_arn, const cJSON *hooks)
{
    cJSON *properties = json_of("TaskDefinition", task_definition_arn);
    copy_members(json_set(properties, "LoadBalancerInfo", json_object()), release,
                 TEXTS("ContainerName", "ContainerPort"));
    copy_members(properties, release, settings);
    /* An AppSpec has all three network settings or none. */
    cJSON *network = json_edit(properties, AWSVPC);
    if (network && !json_get(network, "SecurityGroups"))
        json_set(network, "SecurityGroups", json_list());
    cJSON *service = json_of("Type", "AWS::ECS::Service");
    json_set(service, "Properties", properties);

    cJSON *appspec = json_of("version", "0.0");
    json_set(appspec, "Resources", json_list_of(json_with("TargetService", service)));
    cJSON *listed = json_is_empty(hooks) ? NULL : json_set(appspec, "Hooks", json_list());
    json_each(hook, hooks)
        json_push(listed, json_with(hook->string, hook));
    return json_print(appspec);
}
