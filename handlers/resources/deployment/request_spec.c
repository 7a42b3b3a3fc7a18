#include "resources/deployment/request_spec.h"

#include <limits.h>

#include "numbers.h"
#include "resources/common/shared_properties.h"

const char *release_hash(const cJSON *properties)
{
    static const char *const names[] = {
        "TaskDefinition",       "ContainerName",   "ContainerPort",
        "NetworkConfiguration", "PlatformVersion", "CapacityProviderStrategy",
        "ForceToken",           NEW_TASKS_MEMBER,
    };
    cJSON *release = json_object();
    for (size_t i = 0; i < COUNT_OF(names); i++)
        json_set(release, names[i], json_get(properties, names[i]));
    return text_digest(json_fingerprint(release), 12);
}

struct release release_in_properties(const cJSON *properties)
{
    return (struct release){
        .task_definition = json_text(properties, "TaskDefinition"),
        .container_name = json_text(properties, "ContainerName"),
        .container_port = json_int(properties, "ContainerPort"),
        .network = json_get(properties, "NetworkConfiguration.AwsvpcConfiguration"),
        .platform_version = json_text(properties, "PlatformVersion"),
        .strategy = json_get(properties, "CapacityProviderStrategy"),
    };
}

bool request_changes_release(struct release_request request)
{
    return !text_equal(release_hash(request.properties), release_hash(request.old_properties));
}

static bool changes(struct release_request request, const char *name)
{
    return !text_equal(json_text(request.properties, name), json_text(request.old_properties, name));
}

bool request_may_be_retry(const struct request *req)
{
    return !req->is_rollback && json_alike(req->properties, req->old_properties);
}

static enum deploy_when when_to_deploy(struct release_request request)
{
    if (request.req->type == REQUEST_CREATE && json_flag(request.properties, "DeployOnCreate"))
        return DEPLOY_IF_DIFFERENT;
    if (request.req->type != REQUEST_UPDATE)
        return DEPLOY_NEVER;
    if (!request_changes_release(request) && request_may_be_retry(request.req))
        return DEPLOY_IF_UNFINISHED;
    if (!request_changes_release(request))
        return DEPLOY_NEVER;
    if (changes(request, "ForceToken") || changes(request, NEW_TASKS_MEMBER))
        return DEPLOY_ALWAYS;
    return DEPLOY_IF_DIFFERENT;
}

static enum live_images live_images_in(struct release_request request)
{
    if (request.req->type == REQUEST_CREATE || json_is(request.properties, "LiveImages", "Replace"))
        return IMAGES_REPLACE;
    if (json_is(request.properties, "LiveImages", "Keep"))
        return IMAGES_KEEP;
    return IMAGES_REPLACE_WITH_WARNING;
}

/* An update that is about something else, such as a security group, must not undo a pipeline's release. */
static struct release release_to_deploy(struct release_request request)
{
    struct release release = release_in_properties(request.properties);
    if (request.req->is_rollback || live_images_in(request) == IMAGES_REPLACE)
        return release;
    bool asks_for_definition = changes(request, "TaskDefinition") || changes(request, "ForceToken");
    if (request_changes_release(request) && !asks_for_definition)
        release.task_definition = "";
    return release;
}

static enum wait_for wait_for_in(const cJSON *properties)
{
    if (json_is(properties, "WaitFor", "Succeeded"))
        return WAIT_FOR_SUCCEEDED;
    if (json_is(properties, "WaitFor", "None"))
        return WAIT_FOR_NONE;
    return WAIT_FOR_TRAFFIC_SHIFTED;
}

static struct capacity_spec capacity_in(const struct request *req, const cJSON *properties)
{
    struct capacity_spec capacity = {
        .check = check_mode_named(json_text(properties, "Capacity.Check")),
        .scaling_group = json_text(properties, "Capacity.SurgeAutoScalingGroupName"),
        .borrower = req->owner,
        .most_instances = LONG_MAX,
        .how_to_raise_max_size = "in an update of its own, since a rollback needs the room too",
    };
    if (json_get(properties, "Capacity.MaxSurgeInstances"))
        capacity.most_instances = json_int(properties, "Capacity.MaxSurgeInstances");
    return capacity;
}

/* An Update that removes or changes the group is the last event to know of a loan from it. */
static struct capacity_spec capacity_for_release(struct release_request request)
{
    struct capacity_spec capacity = capacity_in(request.req, request.properties);
    capacity.earlier_scaling_group = capacity_in(request.req, request.old_properties).scaling_group;
    return capacity;
}

static struct marker marker_of_request(struct release_request request)
{
    return (struct marker){
        .owner = request.req->owner,
        .kind = MARKER_RELEASE,
        .request = text_digest(request.req->request_id, 8),
        .operation = text_digest(request.req->operation, 8),
        .from = release_hash(request.old_properties),
        .to = release_hash(request.properties),
    };
}

static struct deploy_spec forward_spec(struct release_request request)
{
    const cJSON *properties = request.properties;
    const char *old_platform_version =
        text_or(json_text(request.old_properties, "PlatformVersion"), "LATEST");
    return (struct deploy_spec){
        .group = group_named_in(properties),
        .marker = marker_of_request(request),
        .owner_prefix = text_field(request.req->owner, '-', 0),
        .description = json_text(properties, "Description"),
        .when = when_to_deploy(request),
        .appspec = {release_to_deploy(request), json_get(properties, "Hooks")},
        .leaves_fixed_platform_version = !text_equal_any_case(old_platform_version, "LATEST"),
        .live_images = live_images_in(request),
        .earlier_task_definition = json_text(request.old_properties, "TaskDefinition"),
        .tries_again = changes(request, "ForceToken") || !request_changes_release(request),
        .config_name = json_text(properties, "DeploymentConfigName"),
        .fails_if_group_is_busy = json_is(properties, "OnActiveDeployment", "Fail"),
        .preflight = check_mode_named(json_text(properties, "Preflight")),
        .capacity = capacity_for_release(request),
        .wait_for = wait_for_in(properties),
        .timeout_minutes = json_int(properties, "TimeoutMinutes"),
        .max_failed_tasks = json_int(properties, "MaxFailedTasks"),
    };
}

/* The reverted Update may have named the Auto Scaling group, or raised the limit, in order to deploy at all.
 */
static struct capacity_spec capacity_for_rollback(struct release_request request)
{
    struct capacity_spec capacity = capacity_in(request.req, request.properties);
    struct capacity_spec reverted = capacity_in(request.req, request.old_properties);
    capacity.scaling_group = text_or(reverted.scaling_group, capacity.scaling_group);
    capacity.most_instances = larger_of(capacity.most_instances, reverted.most_instances);
    capacity.is_urgent = true;
    capacity.how_to_raise_max_size = "by hand, and run aws cloudformation continue-update-rollback";
    if (!*capacity.scaling_group)
        capacity.check = CHECK_OFF;
    return capacity;
}

/* In a rollback, the old properties are those of the Update that is being reverted. */
static struct deploy_spec rollback_spec(struct release_request request)
{
    struct deploy_spec spec = forward_spec(request);
    spec.group = group_named_in(request.old_properties);
    spec.marker.kind = MARKER_RESTORE;
    spec.reverted = release_in_properties(request.old_properties);
    spec.live_images = live_images_in((struct release_request){request.req, request.old_properties, NULL});
    spec.when = DEPLOY_NEVER;
    if (*spec.reverted.task_definition && request_changes_release(request))
        spec.when = DEPLOY_TO_REVERT;

    /* What is restored has served before. What serves now may be failing, and be the reason for an alarm. */
    spec.config_name = "CodeDeployDefault.ECSAllAtOnce";
    spec.ignores_alarms = true;
    spec.approves_itself = true;
    spec.preflight = CHECK_OFF;

    /* A rollback that fails leaves the stack stuck, so it waits for whatever is in its way. */
    spec.fails_if_group_is_busy = false;
    spec.timeout_minutes = 0;
    spec.wait_for = WAIT_FOR_TRAFFIC_SHIFTED;
    spec.capacity = capacity_for_rollback(request);
    return spec;
}

struct deploy_spec spec_of_request(struct release_request request)
{
    if (request.req->is_rollback)
        return rollback_spec(request);
    return forward_spec(request);
}
