/* What a type that deploys tells its stack at the end: the attributes, and whether its release is live. */
#pragma once

#include "bluegreen/pair.h"
#include "resources/common/request_pair.h"
#include "resources/deployment/request_spec.h"

#define DEPLOYMENT_ATTRIBUTES                                                             \
    {"DeploymentId", "The deployment that the last event made; empty if it needed none"}, \
        {"TaskDefinitionArn", "What was live at this resource's last event"}, LIVE_AND_IDLE_ATTRIBUTES
cJSON *deployment_attributes(struct run *run, const struct pair *pair);

/* `explanation` follows the warning, and says what would deploy the release. */
void warn_if_release_differs(struct run *run, struct release release, const struct pair *pair,
                             const char *explanation);
/* The same, unless the request has just deployed, or LiveImages explains the difference. */
void warn_if_not_live(struct release_request request, const struct pair *pair);
/* A sentence of advice, for a release that is not live. */
const char *how_to_deploy_release(struct release_request request);
