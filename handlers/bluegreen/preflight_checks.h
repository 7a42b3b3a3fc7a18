/* The checks that say, before anything is deployed, why a deployment could not work. Nothing here calls AWS.
 */
#pragma once

#include "bluegreen/findings.h"
#include "bluegreen/pair.h"
#include "bluegreen/release.h"

#define FINDING_LISTENER_MISSING "ListenerMissing"

/* What is checked. Whatever could not be read is NULL, and its checks are skipped. */
struct preflight {
    const cJSON *group; /* in the shape of CodeDeploy's API */
    const struct pair *pair;
    const struct release *release; /* what is about to be deployed; NULL when only the group is checked */
    const cJSON *config;           /* the deployment configuration; matters on a Network Load Balancer */
    bool traffic_must_be_right;    /* a wrong production action fails, rather than warns */

    /* Read by preflight_run. */
    const cJSON *application;
    const cJSON *task_definition;
    const cJSON *routes; /* of the production listener's load balancer */
};

void preflight_check(const struct preflight *subject, struct findings *findings);
