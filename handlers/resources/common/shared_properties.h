/* Properties that several types have, and what they come to. */
#pragma once

#include "bluegreen/findings.h"
#include "handler.h"
#include "resources/common/formats.h"
#include "services/deployment_group.h"
#include "services/tags.h"

extern const struct property service_properties[];
#define ECS_SERVICE_PROPERTY                                                                                 \
    {                                                                                                        \
        "ECSService", PROPERTY_OBJECT, REQUIRED | LOCAL,                                                     \
            .members = service_properties,                                                                   \
            .doc = "The service, which need not exist yet. Give its name as a literal: a `GetAtt` can be a " \
                   "cycle"                                                                                   \
    }
/* From an object of those properties. */
struct service_ref service_named_in(const cJSON *object);
/* From ApplicationName and DeploymentGroupName. */
struct group_ref group_named_in(const cJSON *properties);

extern const struct property tag_properties[];
/* Ownership can take three. */
#define TAGS_PROPERTY                                                                                 \
    {                                                                                                 \
        "Tags", PROPERTY_OBJECT, LIST | LOCAL, .max_items = MOST_TAGS - 3, .members = tag_properties, \
                                               .doc = "Tags that others have added are left alone"    \
    }
void tags_check(const cJSON *properties, struct mistakes *mistakes);

#define PREFLIGHT_PROPERTY                                                                              \
    {                                                                                                   \
        "Preflight", PROPERTY_TEXT, LOCAL, .fallback = "Fail",                                          \
                                           .choices = TEXTS("Strict", "Fail", "Warn", "Off"),           \
                                           .doc = "What a failed pre-flight check does. `Strict` also " \
                                                  "fails on a warning that predicts an outage"          \
    }
/* From Strict, Fail, Warn or Off. */
enum check_mode check_mode_named(const char *choice);
