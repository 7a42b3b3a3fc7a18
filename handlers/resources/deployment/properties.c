#include "resources/deployment/properties.h"

#include "resources/common/shared_properties.h"

static const struct format task_definition_format = {
    "a task definition's ARN or family:revision (a bare family would never send an update)",
    "^(" ARN_PATTERN("ecs") "task-definition/)?([A-Za-z0-9_-]+:[1-9][0-9]*)$", .kept_group = 2};
static const struct format subnet_format = {"one subnet's id", "^subnet-[A-Za-z0-9-]+$", .kept_group = 0};
static const struct format security_group_format = {"one security group's id", "^sg-[A-Za-z0-9-]+$",
                                                    .kept_group = 0};
static const struct format capacity_provider_format = {
    "a capacity provider's name or ARN", "^(" ARN_PATTERN("ecs") "capacity-provider/)?([A-Za-z0-9_-]+)$",
    .kept_group = 2};
static const struct format function_format = {"a Lambda function's name or ARN", "^[A-Za-z0-9_:$.-]+$",
                                              .kept_group = 0};
static const struct format scaling_group_format = {
    "an Auto Scaling group's name or ARN",
    "^(" ARN_PATTERN("autoscaling") "autoScalingGroup:[^:]+:autoScalingGroupName/)?([^:]+)$",
    .kept_group = 2};

static const struct property awsvpc[] = {
    {"Subnets", PROPERTY_TEXT, REQUIRED | LIST, .max_items = 16, .format = &subnet_format,
     .doc = "Where the tasks run"},
    {"SecurityGroups", PROPERTY_TEXT, LIST, .max_items = 5, .format = &security_group_format,
     .doc = "By default, the live ones"},
    {"AssignPublicIp", PROPERTY_TEXT, .fallback = "DISABLED", .choices = TEXTS("ENABLED", "DISABLED"),
     .doc = "Whether a task gets a public address"},
    {0},
};

static const struct property network[] = {
    {"AwsvpcConfiguration", PROPERTY_OBJECT, REQUIRED, .members = awsvpc, .doc = "For network mode `awsvpc`"},
    {0},
};

static const struct property strategy_item[] = {
    {"CapacityProvider", PROPERTY_TEXT, REQUIRED, .format = &capacity_provider_format,
     .doc = "The capacity provider"},
    {"Base", PROPERTY_INTEGER, .fallback = "0", .max = 100000,
     .doc = "Tasks that it gets before weights count"},
    {"Weight", PROPERTY_INTEGER, .fallback = "0", .max = 1000, .doc = "Its share of the rest"},
    {0},
};

#define HOOK(event, when)                                                         \
    {                                                                             \
        event, PROPERTY_TEXT, .max = 256, .format = &function_format, .doc = when \
    }

static const struct property hooks[] = {
    HOOK("BeforeInstall", "Before the new tasks start"),
    HOOK("AfterInstall", "Once they run"),
    HOOK("AfterAllowTestTraffic", "Once the test listener reaches them"),
    HOOK("BeforeAllowTraffic", "Before production traffic moves"),
    HOOK("AfterAllowTraffic", "After it has"),
    {0},
};

static const struct property capacity[] = {
    {"Check", PROPERTY_TEXT, .fallback = "Fail", .choices = TEXTS("Fail", "Warn", "Off"),
     .doc = "What happens when the new tasks do not fit, and no instances may be borrowed"},
    {"SurgeAutoScalingGroupName", PROPERTY_TEXT, .max = 255, .format = &scaling_group_format,
     .doc = "Borrow the missing instances from this group. Needs the provider's `AllowSurge`"},
    {"MaxSurgeInstances", PROPERTY_INTEGER, .max = 10000,
     .doc = "By default, as many as the group's maximum allows"},
    {0},
};

const struct property deployment_properties[] = {
    {"ApplicationName", PROPERTY_TEXT, REQUIRED, .max = 100, .format = &application_format,
     .doc = "The CodeDeploy application"},
    {"DeploymentGroupName", PROPERTY_TEXT, REQUIRED, .max = 100, .format = &deployment_group_format,
     .doc = "A native or a custom group"},
    {"TaskDefinition", PROPERTY_TEXT, REQUIRED, .format = &task_definition_format,
     .doc = "Release: what to run"},
    {"ContainerName", PROPERTY_TEXT, .max = 255,
     .doc = "Release: the container that gets the traffic. By default, the live one"},
    {"ContainerPort", PROPERTY_INTEGER, .min = 1, .max = 65535,
     .doc = "Release: its port. By default, the live one"},
    {"NetworkConfiguration", PROPERTY_OBJECT, .members = network, .doc = "Release. By default, what is live"},
    {"PlatformVersion", PROPERTY_TEXT, .max = 32, .doc = "Release: for Fargate. By default, what is live"},
    {"CapacityProviderStrategy", PROPERTY_OBJECT, LIST, .max_items = 20, .members = strategy_item,
     .doc = "Release. By default, what is live"},
    {"ForceToken", PROPERTY_TEXT, .doc = "Release: a new value deploys even when nothing else has changed"},
    {"DeployOnCreate", PROPERTY_BOOLEAN, .fallback = "false",
     .doc = "Deploy on Create too, if something else is live"},
    {"Hooks", PROPERTY_OBJECT, .members = hooks, .doc = "Lambda functions that CodeDeploy calls"},
    {"DeploymentConfigName", PROPERTY_TEXT, .max = 100, .format = &deployment_config_format,
     .doc = "By default, the group's"},
    {"Description", PROPERTY_TEXT,
     .doc = "Follows this provider's marker, and is cut to fit 256 characters with it"},
    {"WaitFor", PROPERTY_TEXT, .fallback = "TrafficShifted",
     .choices = TEXTS("TrafficShifted", "Succeeded", "None"),
     .doc = "When the stack update goes on; `Succeeded` is after the termination wait"},
    {"TimeoutMinutes", PROPERTY_INTEGER, .fallback = "45", .min = 1, .max = 55,
     .doc = "Cut to leave time for a rollback within `ServiceTimeout`"},
    {"MaxFailedTasks", PROPERTY_INTEGER, .fallback = "3", .max = 10000,
     .doc = "The deployment fails once this many of its new tasks have stopped; 0 for no limit"},
    {"OnActiveDeployment", PROPERTY_TEXT, .fallback = "Wait", .choices = TEXTS("Wait", "Fail"),
     .doc = "When somebody else's deployment holds the group"},
    {"Capacity", PROPERTY_OBJECT, .fallback = "{}", .members = capacity,
     .doc = "Room for the new tasks, on EC2 without managed scaling"},
    PREFLIGHT_PROPERTY,
    {0},
};
