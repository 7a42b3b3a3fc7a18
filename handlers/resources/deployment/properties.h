/* The properties of Custom::EcsDeployment, most of which Custom::BlueGreenService has too. */
#pragma once

#include "resources/common/shared_properties.h"

extern const struct property deployment_properties[];

extern const struct property network_properties[];
extern const struct property strategy_properties[];
extern const struct property hook_properties[];
extern const struct property capacity_properties[];

/* How a release is deployed. The argument is the default of LiveImages, or NULL. */
/* clang-format off */
#define HOW_TO_DEPLOY_PROPERTIES(live_images)                                                            \
    {"LiveImages", PROPERTY_TEXT, .fallback = live_images, .choices = TEXTS("Keep", "Replace"),          \
     .doc = "Whether a container keeps the image that a pipeline released, when the update does not "    \
            "change its image"},                                                                         \
    {"Hooks", PROPERTY_OBJECT, .members = hook_properties,                                               \
     .doc = "Lambda functions that CodeDeploy calls"},                                                   \
    {"DeploymentConfigName", PROPERTY_TEXT, .max = 100, .format = &deployment_config_format,             \
     .doc = "By default, the group's"},                                                                  \
    {"Description", PROPERTY_TEXT,                                                                       \
     .doc = "Follows this provider's marker, and is cut to fit 256 characters with it"},                 \
    {"WaitFor", PROPERTY_TEXT, .fallback = "TrafficShifted",                                             \
     .choices = TEXTS("TrafficShifted", "Succeeded", "None"),                                            \
     .doc = "When the stack update goes on; `Succeeded` is after the termination wait"},                 \
    {"TimeoutMinutes", PROPERTY_INTEGER, .fallback = "45", .min = 1, .max = 55,                          \
     .doc = "How long the deployment may take. Less is used if a rollback would not fit `ServiceTimeout`"}, \
    {"MaxFailedTasks", PROPERTY_INTEGER, .fallback = "3", .max = 10000,                                  \
     .doc = "The deployment fails once this many of its new tasks have stopped; 0 for no limit"},        \
    {"OnActiveDeployment", PROPERTY_TEXT, .fallback = "Wait", .choices = TEXTS("Wait", "Fail"),          \
     .doc = "When somebody else's deployment holds the group"},                                          \
    {"Capacity", PROPERTY_OBJECT, .fallback = "{}", .members = capacity_properties,                      \
     .doc = "Room for the new tasks, on EC2 without managed scaling"},                                   \
    PREFLIGHT_PROPERTY
/* clang-format on */
