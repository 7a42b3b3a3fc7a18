#include "resources/deployment/request_spec.h"

#include <limits.h>

#include "numbers.h"
#include "resources/common/shared_properties.h"

const char *release_hash(const cJSON *properties)
{
    static const char *const names[] = {
        "TaskDefinition",       "ContainerName",   "ContainerPort",
        "NetworkConfiguration", "PlatformVersion", "CapacityProviderStrategy",
        "ForceToken",
    };
    cJSON *release = json_object();
    for (size_t i = 0; i < COUNT_OF(names); i++)
        json_set(release, names[i], json_get(properties, names[i]));
    return text_digest(json_fingerprint(release), 12);
}

static struct release release_in(const cJSON *properties)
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

static bool changes_release(const struct request *req)
{
    return !text_equal(release_hash(req->properties), release_hash(req->old_properties));
}

/* When a stack does not roll back, the old properties of the next Update can be those that never took effect.
 */
static bool may_be_retry(const struct request *req)
{
    return json_alike(req->properties, req->old_properties);
}

static enum deploy_when when_to_deploy(const struct request *req)
{
    if (req->type == REQUEST_CREATE && json_flag(req->properties, "DeployOnCreate"))
        return DEPLOY_IF_DIFFERENT;
    if (req->type != REQUEST_UPDATE)
        return DEPLOY_NEVER;
    if (!changes_release(req) && may_be_retry(req))
        return DEPLOY_IF_UNFINISHED;
    if (!changes_release(req))
        return DEPLOY_NEVER;
    if (!text_equal(json_text(req->properties, "ForceToken"), json_text(req->old_properties, "ForceToken")))
        return DEPLOY_ALWAYS;
    return DEPLOY_IF_DIFFERENT;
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

static struct marker marker_of_request(const struct request *req)
{
    return (struct marker){
        .owner = req->owner,
        .kind = MARKER_RELEASE,
        .request = text_digest(req->request_id, 8),
        .operation = text_digest(req->operation, 8),
        .from = release_hash(req->old_properties),
        .to = release_hash(req->properties),
    };
}

static struct deploy_spec forward_spec(const struct request *req)
{
    const cJSON *properties = req->properties;
    const char *old_platform_version = text_or(json_text(req->old_properties, "PlatformVersion"), "LATEST");
    return (struct deploy_spec){
        .group = group_named_in(properties),
        .marker = marker_of_request(req),
        .owner_prefix = text_field(req->owner, '-', 0),
        .description = json_text(properties, "Description"),
        .when = when_to_deploy(req),
        .appspec = {release_in(properties), json_get(properties, "Hooks")},
        .leaves_fixed_platform_version = !text_equal_any_case(old_platform_version, "LATEST"),
        .config_name = json_text(properties, "DeploymentConfigName"),
        .fails_if_group_is_busy = json_is(properties, "OnActiveDeployment", "Fail"),
        .preflight = check_mode_named(json_text(properties, "Preflight")),
        .capacity = capacity_in(req, properties),
        .wait_for = wait_for_in(properties),
        .timeout_minutes = json_int(properties, "TimeoutMinutes"),
        .max_failed_tasks = json_int(properties, "MaxFailedTasks"),
    };
}

/* The reverted Update may have named the Auto Scaling group, or raised the limit, in order to deploy at all.
 */
static struct capacity_spec capacity_for_rollback(const struct request *req)
{
    struct capacity_spec capacity = capacity_in(req, req->properties);
    struct capacity_spec reverted = capacity_in(req, req->old_properties);
    capacity.scaling_group = text_or(reverted.scaling_group, capacity.scaling_group);
    capacity.most_instances = larger_of(capacity.most_instances, reverted.most_instances);
    capacity.is_urgent = true;
    capacity.how_to_raise_max_size = "by hand, and run aws cloudformation continue-update-rollback";
    if (!*capacity.scaling_group)
        capacity.check = CHECK_OFF;
    return capacity;
}

/* In a rollback, the old properties are those of the Update that is being reverted. */
static struct deploy_spec rollback_spec(const struct request *req)
{
    struct deploy_spec spec = forward_spec(req);
    spec.group = group_named_in(req->old_properties);
    spec.marker.kind = MARKER_RESTORE;
    spec.reverted = release_in(req->old_properties);
    spec.when = DEPLOY_NEVER;
    if (*spec.reverted.task_definition && changes_release(req))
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
    spec.capacity = capacity_for_rollback(req);
    return spec;
}

struct deploy_spec spec_of_request(const struct request *req)
{
    if (req->is_rollback)
        return rollback_spec(req);
    return forward_spec(req);
}
