#include "bluegreen/appspec.h"

#include "text.h"

static cJSON *properties_of(struct release release, const char *task_definition_arn)
{
    cJSON *properties = json_of("TaskDefinition", task_definition_arn);
    cJSON *served = json_set(properties, "LoadBalancerInfo",
                             json_of("ContainerName", text_or(release.container_name, NULL)));
    if (release.container_port > 0)
        json_set_int(served, "ContainerPort", release.container_port);

    if (release.network) {
        cJSON *awsvpc = json_copy(release.network);
        /* An AppSpec has all three network settings or none. */
        json_edit_list(awsvpc, "SecurityGroups");
        json_set(properties, "NetworkConfiguration", json_with("AwsvpcConfiguration", awsvpc));
    }
    json_set_text(properties, "PlatformVersion", text_or(release.platform_version, NULL));
    json_set(properties, "CapacityProviderStrategy", release.strategy);
    return properties;
}

const char *appspec_print(struct appspec appspec, const char *task_definition_arn)
{
    cJSON *service = json_of("Type", "AWS::ECS::Service");
    json_set(service, "Properties", properties_of(appspec.release, task_definition_arn));

    cJSON *document = json_of("version", "0.0");
    json_set(document, "Resources", json_list_of(json_with("TargetService", service)));
    json_each(hook, appspec.hooks)
        json_push(json_edit_list(document, "Hooks"), json_with(hook->string, hook));
    return json_print(document);
}

/* AppSpecs that work differ in the letter case of their keys. */
bool appspec_parse(const char *content, struct appspec *appspec)
{
    const cJSON *document = json_parse(content);
    const cJSON *service = json_first(json_first(json_member_any_case(document, "Resources")));
    const cJSON *properties = json_member_any_case(service, "Properties");
    if (!properties)
        return false;

    cJSON *hooks = json_object();
    json_each(hook, json_member_any_case(document, "Hooks")) {
        if (!cJSON_IsObject(hook))
            continue;
        json_each(event, hook)
            json_set(hooks, event->string, event);
    }
    appspec->release = release_described(properties, json_member_any_case(properties, "LoadBalancerInfo"));
    appspec->hooks = hooks;
    return true;
}
