#include "resources/service/settings.h"

#include "bluegreen/release.h"
#include "resources/service/properties.h"

static const char *const for_new_tasks[] = {"enableExecuteCommand", "enableECSManagedTags", "propagateTags",
                                            "placementConstraints", "placementStrategy",    NULL};
static const char *const for_all_tasks[] = {"healthCheckGracePeriodSeconds", "deploymentConfiguration",
                                            "availabilityZoneRebalancing", NULL};

static cJSON *in_api_shape(const cJSON *properties)
{
    cJSON *settings = schema_to_api(bluegreen_service_properties, properties, API_LOWER_CAMEL);
    /* An omitted member keeps its value in an update; only an empty list clears it. */
    json_edit_list(settings, "placementConstraints");
    json_edit_list(settings, "placementStrategy");
    return settings;
}

static cJSON *described_as_properties(const cJSON *service)
{
    cJSON *renamed = json_copy(service);
    json_set(renamed, "placementStrategies", json_get(service, "placementStrategy"));
    return schema_absorb(bluegreen_service_properties, renamed);
}

cJSON *service_creation_input(const cJSON *properties)
{
    cJSON *input = schema_to_api(bluegreen_service_properties, properties, API_LOWER_CAMEL);
    json_set(input, "deploymentController", json_of("type", "CODE_DEPLOY"));
    if (!json_get(input, "desiredCount"))
        json_set_int(input, "desiredCount", 1);
    return input;
}

/* Placement strategies are tried in order, so their order is a part of the setting. */
static bool is_same_setting(const cJSON *one, const cJSON *other, const char *name)
{
    return text_equal(json_print(json_get(one, name)), json_print(json_get(other, name)));
}

static void add_changes(cJSON *changes, const char *const *names, const cJSON *wanted, const cJSON *current,
                        const cJSON *attempted)
{
    for (; *names; names++) {
        if (is_same_setting(wanted, current, *names))
            continue;
        if (!attempted || !is_same_setting(wanted, attempted, *names))
            json_set(changes, *names, json_get(wanted, *names));
    }
}

cJSON *service_changes(const cJSON *properties, const cJSON *service, const cJSON *reverted)
{
    const cJSON *wanted = in_api_shape(properties);
    const cJSON *current = in_api_shape(described_as_properties(service));
    const cJSON *attempted = NULL;
    if (reverted)
        attempted = in_api_shape(reverted);
    cJSON *changes = json_object();
    add_changes(changes, for_all_tasks, wanted, current, attempted);
    add_changes(changes, for_new_tasks, wanted, current, attempted);
    return changes;
}

cJSON *settings_for_new_tasks(const cJSON *properties)
{
    const cJSON *all = in_api_shape(properties);
    cJSON *settings = json_object();
    for (const char *const *name = for_new_tasks; *name; name++)
        json_set(settings, *name, json_get(all, *name));
    return settings;
}

bool shows_edit_already(const struct request *req, const cJSON *service)
{
    const cJSON *old_count = json_get(req->old_properties, "DesiredCount");
    const cJSON *count = json_get(req->properties, "DesiredCount");
    if (count && !json_alike(count, old_count) && !count_to_write(req, service))
        return true;

    cJSON *edits = json_object();
    const cJSON *wanted = in_api_shape(req->properties);
    const cJSON *old = in_api_shape(req->old_properties);
    add_changes(edits, for_all_tasks, wanted, old, NULL);
    add_changes(edits, for_new_tasks, wanted, old, NULL);
    return json_count(service_changes(req->properties, service, req->old_properties), "") <
           json_count(edits, "");
}

bool concerns_new_tasks(const cJSON *changes)
{
    json_each(change, changes)
        if (text_is_one_of(change->string, for_new_tasks))
            return true;
    return false;
}

/* Auto scaling may own the count by now, so only a change in the template is sent or taken back. */
const cJSON *count_to_write(const struct request *req, const cJSON *service)
{
    const cJSON *wanted = json_get(req->properties, "DesiredCount");
    const cJSON *old = json_get(req->old_properties, "DesiredCount");
    const cJSON *present = json_get(service, "desiredCount");
    if (json_alike(wanted, old) || json_alike(wanted, present))
        return NULL;
    if (req->is_rollback && !json_alike(present, old))
        return NULL;
    return wanted;
}

static bool launch_type_differs(const cJSON *properties, const cJSON *service)
{
    const char *wanted = json_text(properties, "LaunchType");
    if (!*wanted)
        return false;
    /* An AppSpec can move a service to a capacity provider strategy, but not back. */
    return release_in_service(service).strategy || !json_is(service, "launchType", wanted);
}

static bool role_differs(const cJSON *properties, const cJSON *service)
{
    const char *present = text_after_last(json_text(service, "roleArn"), '/');
    const char *wanted = text_after_last(json_text(properties, "Role"), '/');
    return !text_equal(text_or(wanted, "AWSServiceRoleForECS"), text_or(present, "AWSServiceRoleForECS"));
}

cJSON *unchangeable_differences(const cJSON *properties, const cJSON *service)
{
    cJSON *names = json_list();
    if (launch_type_differs(properties, service))
        json_push_text(names, "LaunchType");
    if (role_differs(properties, service))
        json_push_text(names, "Role");
    const cJSON *registries = json_get(described_as_properties(service), "ServiceRegistries");
    if (!json_alike(json_get(properties, "ServiceRegistries"), registries))
        json_push_text(names, "ServiceRegistries");
    return names;
}

/* With neither, a new service would get the cluster's default strategy, or else EC2. */
static bool drops_launch_type(const struct request *req)
{
    if (json_get(req->properties, "LaunchType") || json_get(req->properties, "CapacityProviderStrategy"))
        return false;
    return json_get(req->old_properties, "LaunchType") && !json_is(req->old_properties, "LaunchType", "EC2");
}

const char *unchangeable_edit(const struct request *req, const cJSON *service)
{
    if (drops_launch_type(req))
        return "LaunchType";
    json_each(difference, unchangeable_differences(req->properties, service)) {
        const char *name = json_text(difference, "");
        if (!json_alike(json_get(req->properties, name), json_get(req->old_properties, name)))
            return name;
    }
    return NULL;
}
