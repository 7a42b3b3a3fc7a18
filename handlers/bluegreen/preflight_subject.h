/* What the pre-flight checks look at. */
#pragma once

#include "bluegreen/findings.h"
#include "bluegreen/pair.h"
#include "bluegreen/release.h"

/* Whatever could not be read is NULL, and its checks are skipped. */
struct preflight {
    const cJSON *group; /* in the shape of CodeDeploy's API; NULL under ECS's own blue/green */
    const struct pair *pair;
    const struct release *release; /* what is about to be deployed; NULL when only the group is checked */
    const cJSON *config;           /* the deployment configuration; matters on a Network Load Balancer */
    bool traffic_must_be_right;    /* a wrong production action fails, rather than warns */
    bool is_shifting;              /* so the idle group is meant to get traffic */

    /* Read by preflight_run. */
    const cJSON *application;
    const cJSON *task_definition;
    const cJSON *routes; /* of the production listener's load balancer */
};
