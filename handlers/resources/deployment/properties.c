#include "resources/deployment/properties.h"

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

const struct property network_properties[] = {
    {"AwsvpcConfiguration", PROPERTY_OBJECT, REQUIRED, .members = awsvpc, .doc = "For network mode `awsvpc`"},
    {0},
};

const struct property strategy_properties[] = {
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

const struct property hook_properties[] = {
    HOOK("BeforeInstall", "Before the new tasks start"),
    HOOK("AfterInstall", "Once they run"),
    HOOK("AfterAllowTestTraffic", "Once the test listener reaches them"),
    HOOK("BeforeAllowTraffic", "Before production traffic moves"),
    HOOK("AfterAllowTraffic", "After it has"),
    {0},
};

const struct property capacity_properties[] = {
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
    {"NetworkConfiguration", PROPERTY_OBJECT, .members = network_properties,
     .doc = "Release. By default, what is live"},
    {"PlatformVersion", PROPERTY_TEXT, .max = 32, .doc = "Release: for Fargate. By default, what is live"},
    {"CapacityProviderStrategy", PROPERTY_OBJECT, LIST, .max_items = 20, .members = strategy_properties,
     .doc = "Release. By default, what is live"},
    {"ForceToken", PROPERTY_TEXT, .doc = "Release: a new value deploys even when nothing else has changed"},
    {"DeployOnCreate", PROPERTY_BOOLEAN, .fallback = "false",
     .doc = "Deploy on Create too, if something else is live"},
    HOW_TO_DEPLOY_PROPERTIES(NULL),
    {0},
};
