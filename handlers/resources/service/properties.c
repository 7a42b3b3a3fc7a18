#include "resources/service/properties.h"

#include "resources/common/ownership.h"
#include "resources/deployment/properties.h"
#include "services/task_definition.h"

#define NOT_UNDER_CODEDEPLOY(name)                                                \
    {                                                                             \
        name, PROPERTY_REFUSED, .doc = "ECS does not support it under CodeDeploy" \
    }

static const struct format name_format = {"a name of letters, digits, hyphens and underscores",
                                          "^[A-Za-z0-9_-]+$", .kept_group = 0};
static const struct format task_definition_format = {
    "a task definition's ARN, family:revision or family",
    "^(" ARN_PATTERN("ecs") "task-definition/)?([A-Za-z0-9_-]+(:[1-9][0-9]*)?)$", .kept_group = 2};

static const struct property load_balancer[] = {
    {"TargetGroupArn", PROPERTY_TEXT, REQUIRED, .format = &target_group_format,
     .doc = "The group that the service starts in. Changing it later does nothing"},
    {"ContainerName", PROPERTY_TEXT, REQUIRED, .max = 255,
     .doc = "Release: the container that gets the traffic"},
    {"ContainerPort", PROPERTY_INTEGER, REQUIRED, .min = 1, .max = 65535, .doc = "Release: its port"},
    {"LoadBalancerName", PROPERTY_REFUSED, .doc = "CodeDeploy cannot deploy behind a Classic Load Balancer"},
    {"AdvancedConfiguration", PROPERTY_REFUSED,
     .doc = "it is for ECS's own blue/green, which AWS::ECS::Service offers"},
    {0},
};

static const struct property controller[] = {
    {"Type", PROPERTY_TEXT, .choices = TEXTS("CODE_DEPLOY", "ECS", "EXTERNAL"),
     .doc = "Only `CODE_DEPLOY` is accepted"},
    {0},
};

static const struct property alarms[] = {
    {"Enable", PROPERTY_REFUSED, .doc = "alarms go in the deployment group's AlarmConfiguration"},
    {"Rollback", PROPERTY_REFUSED, .doc = "alarms go in the deployment group's AlarmConfiguration"},
    {"AlarmNames", PROPERTY_REFUSED, .doc = "alarms go in the deployment group's AlarmConfiguration"},
    {0},
};

static const struct property circuit_breaker[] = {
    {"Enable", PROPERTY_REFUSED, .doc = "under CodeDeploy, Deployment.MaxFailedTasks does its work"},
    {"Rollback", PROPERTY_REFUSED, .doc = "under CodeDeploy, Deployment.MaxFailedTasks does its work"},
    {0},
};

static const struct property deployment_configuration[] = {
    {"MaximumPercent", PROPERTY_INTEGER, .fallback = "200", .max = 1000000,
     .doc = "Of the desired count, while instances drain"},
    {"MinimumHealthyPercent", PROPERTY_INTEGER, .fallback = "100", .max = 100, .doc = "Likewise"},
    {"Strategy", PROPERTY_TEXT, LOCAL, .choices = TEXTS("ROLLING"),
     .doc = "Accepted; CodeDeploy decides how traffic moves"},
    {"Alarms", PROPERTY_OBJECT, LOCAL, .members = alarms,
     .doc = "Accepted when switched off, as the CDK writes it"},
    {"DeploymentCircuitBreaker", PROPERTY_OBJECT, LOCAL, .members = circuit_breaker,
     .doc = "Accepted when switched off"},
    NOT_UNDER_CODEDEPLOY("BakeTimeInMinutes"),
    NOT_UNDER_CODEDEPLOY("CanaryConfiguration"),
    NOT_UNDER_CODEDEPLOY("LinearConfiguration"),
    NOT_UNDER_CODEDEPLOY("LifecycleHooks"),
    {0},
};

static const struct property constraint[] = {
    {"Type", PROPERTY_TEXT, REQUIRED, .choices = TEXTS("distinctInstance", "memberOf"),
     .doc = "The kind of constraint"},
    {"Expression", PROPERTY_TEXT, .max = 2000, .doc = "For `memberOf`, in ECS's cluster query language"},
    {0},
};

static const struct property placement_strategy[] = {
    {"Type", PROPERTY_TEXT, REQUIRED, .choices = TEXTS("binpack", "random", "spread"),
     .doc = "The kind of strategy"},
    {"Field", PROPERTY_TEXT, .doc = "What tasks are packed or spread by"},
    {0},
};

static const struct property registry[] = {
    {"RegistryArn", PROPERTY_TEXT, .format = &any_arn_format, .doc = "The Cloud Map service"},
    {"Port", PROPERTY_INTEGER, .max = 65535, .doc = "For an SRV record"},
    {"ContainerName", PROPERTY_TEXT, .max = 255, .doc = "The container to register"},
    {"ContainerPort", PROPERTY_INTEGER, .max = 65535, .doc = "Its port"},
    {0},
};

static const struct property force_new_deployment[] = {
    {"EnableForceNewDeployment", PROPERTY_BOOLEAN, .fallback = "false", .doc = "Whether the nonce counts"},
    {"ForceNewDeploymentNonce", PROPERTY_TEXT, .max = 255, .doc = "A new value starts new tasks"},
    {0},
};

static const struct property service_connect[] = {
    NOT_UNDER_CODEDEPLOY("Enabled"),
    NOT_UNDER_CODEDEPLOY("Namespace"),
    NOT_UNDER_CODEDEPLOY("Services"),
    NOT_UNDER_CODEDEPLOY("LogConfiguration"),
    NOT_UNDER_CODEDEPLOY("AccessLogConfiguration"),
    {0},
};

static const struct property deployment[] = {
    {"ApplicationName", PROPERTY_TEXT, REQUIRED, .max = 100, .format = &application_format,
     .doc = "The CodeDeploy application"},
    {"DeploymentGroupName", PROPERTY_TEXT, .max = 100, .format = &deployment_group_format,
     .doc = "By default, the application's group for this service. A `Ref` to the group would be a cycle"},
    {"ForceToken", PROPERTY_TEXT, .doc = "Release: a new value deploys the template's task definition again"},
    HOW_TO_DEPLOY_PROPERTIES("Keep"),
    {0},
};

const struct property bluegreen_service_properties[] = {
    {"Cluster", PROPERTY_TEXT, .fallback = "default", .max = 255, .format = &cluster_format,
     .doc = "Another one is a replacement"},
    {"ServiceName", PROPERTY_TEXT, REQUIRED, .max = 255, .format = &name_format,
     .doc = "Another one is a replacement"},
    {"TaskDefinition", PROPERTY_TEXT, REQUIRED, .format = &task_definition_format,
     .doc = "Release: what to run. With `Deployment` it needs its revision"},
    {"LoadBalancers", PROPERTY_OBJECT, REQUIRED | LIST, .min_items = 1, .max_items = 1,
     .members = load_balancer, .doc = "How the load balancer reaches the tasks"},
    {"NetworkConfiguration", PROPERTY_OBJECT, .members = network_properties, .doc = "Release"},
    {"PlatformVersion", PROPERTY_TEXT, .max = 32, .doc = "Release: for Fargate"},
    {"CapacityProviderStrategy", PROPERTY_OBJECT, LIST, .max_items = 20, .members = strategy_properties,
     .doc = "Release"},
    {"ForceNewDeployment", PROPERTY_OBJECT, LOCAL, .members = force_new_deployment, .doc = "Release"},
    {"Deployment", PROPERTY_OBJECT, LOCAL, .members = deployment,
     .doc = "How a new release is deployed. Without it, releases belong to a pipeline"},

    {"DesiredCount", PROPERTY_INTEGER, .max = 5000,
     .doc = "Sent only when it changes. A new service has 1 by default"},
    {"HealthCheckGracePeriodSeconds", PROPERTY_INTEGER, .fallback = "0", .max = 2147483647,
     .doc = "How long a new task may fail the load balancer's health check"},
    {"DeploymentConfiguration", PROPERTY_OBJECT, .fallback = "{}", .members = deployment_configuration,
     .doc = "How many tasks run while an instance drains"},
    {"AvailabilityZoneRebalancing", PROPERTY_TEXT, .choices = TEXTS("ENABLED", "DISABLED"),
     .doc = "When left out, it stays as it is"},
    /* A replaced service needs one more tag than ownership does. */
    {"Tags", PROPERTY_OBJECT, LIST | LOCAL, .max_items = MOST_TAGS - 4, .members = tag_properties,
     .doc = "Tags that others have added are left alone"},

    {"EnableExecuteCommand", PROPERTY_BOOLEAN, .fallback = "false",
     .doc = "For new tasks: whether ECS Exec can reach them"},
    {"EnableECSManagedTags", PROPERTY_BOOLEAN, .fallback = "false",
     .doc = "For new tasks: whether ECS tags them"},
    {"PropagateTags", PROPERTY_TEXT, .fallback = "NONE",
     .choices = TEXTS("SERVICE", "TASK_DEFINITION", "NONE"), .doc = "For new tasks: whose tags they get"},
    {"PlacementConstraints", PROPERTY_OBJECT, LIST, .max_items = 10, .members = constraint,
     .doc = "For new tasks: where they may run"},
    {"PlacementStrategies", PROPERTY_OBJECT, LIST, .max_items = 5, .members = placement_strategy,
     .api_name = "placementStrategy", .doc = "For new tasks: how their instances are chosen"},

    {"LaunchType", PROPERTY_TEXT, .choices = TEXTS("EC2", "FARGATE", "EXTERNAL"),
     .doc = "Cannot change, except to a `CapacityProviderStrategy`"},
    {"ServiceRegistries", PROPERTY_OBJECT, LIST, .max_items = 1, .members = registry, .doc = "Cannot change"},
    {"Role", PROPERTY_TEXT, .max = 2048,
     .doc = "Cannot change. Leave it out to use ECS's service-linked role"},
    {"SchedulingStrategy", PROPERTY_TEXT, .fallback = "REPLICA", .choices = TEXTS("REPLICA"),
     .doc = "CodeDeploy supports no other"},
    {"DeploymentController", PROPERTY_OBJECT, LOCAL, .members = controller, .doc = "May be left out"},
    {"ServiceConnectConfiguration", PROPERTY_OBJECT, LOCAL, .members = service_connect,
     .doc = "Accepted when switched off"},
    ADOPT_EXISTING_PROPERTY("the `CODE_DEPLOY` service of this name"),
    NOT_UNDER_CODEDEPLOY("VolumeConfigurations"),
    NOT_UNDER_CODEDEPLOY("VpcLatticeConfigurations"),
    {0},
};

bool is_bare_family(const char *task_definition)
{
    return *task_definition && task_definition_revision(task_definition) == 0;
}

void service_check_properties(const cJSON *properties, struct mistakes *mistakes)
{
    const char *type = text_or(json_text(properties, "DeploymentController.Type"), "CODE_DEPLOY");
    if (!text_equal(type, "CODE_DEPLOY"))
        mistakes_add(mistakes, "DeploymentController.Type",
                     "must be CODE_DEPLOY or left out. For the %s controller, use AWS::ECS::Service", type);

    const char *definition = json_text(properties, "TaskDefinition");
    if (is_bare_family(definition) && json_get(properties, "Deployment"))
        mistakes_add(
            mistakes, "TaskDefinition",
            "needs a revision when Deployment is set, since a bare family would never send an update. "
            "Give the task definition's Ref, not '%s'",
            definition);

    if (json_get(properties, "LaunchType") && json_get(properties, "CapacityProviderStrategy"))
        mistakes_add(mistakes, "LaunchType", "cannot be given together with CapacityProviderStrategy");
    tags_check(properties, mistakes);
}

struct service_ref service_of_properties(const cJSON *properties)
{
    return (struct service_ref){json_text(properties, "Cluster"), json_text(properties, "ServiceName")};
}
