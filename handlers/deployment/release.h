/*
 * A release is what a deployment puts in place: a task definition, the container that serves, and the network
 * settings. It has the shape of those properties. Nothing here calls AWS.
 */
#pragma once

#include "handler.h"

extern const struct property deployment_properties[];

/* The part of the properties that is the release, ForceToken included. */
cJSON *release_of(const cJSON *properties);
/* Stored in markers, so it must stay the same for the same release. */
const char *release_hash(const cJSON *properties);
/* "family:revision", from that or from an ARN. */
const char *task_definition_name(const char *reference);

cJSON *release_in_service(const cJSON *service);
/* The release and the Hooks of an AppSpec in JSON; NULL for any other text. */
cJSON *release_in_appspec(const char *content);
/* The release, with whatever it leaves out taken from the other. */
cJSON *release_completed(const cJSON *release, const cJSON *defaults);

/* Whether a forward request has to deploy, given what is live. `old_properties` is NULL on Create. */
bool release_needs_deploying(const cJSON *properties, const cJSON *old_properties, const cJSON *live);

const char *appspec_of(const cJSON *release, const char *task_definition_arn, const cJSON *hooks);
