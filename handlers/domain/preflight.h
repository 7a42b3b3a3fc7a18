/* The checks that say, before anything is deployed, why a deployment could not work. */
#pragma once

#include "domain/pair.h"

#define PREFLIGHT_PROPERTY                                                                              \
    {                                                                                                   \
        "Preflight", PROPERTY_TEXT, LOCAL, .fallback = "Fail", .choices = TEXTS("Fail", "Warn", "Off"), \
                                           .doc = "What a failed pre-flight check does"                 \
    }

/* What is checked. Whatever could not be read is NULL, and its checks are skipped. */
struct preflight {
    const cJSON *group; /* in the shape of CodeDeploy's API */
    const struct pair *pair;
    const cJSON *release;       /* a deployment's, with its defaults filled in; NULL for a group */
    const cJSON *config;        /* the deployment configuration; matters on a Network Load Balancer */
    bool traffic_must_be_right; /* a wrong production action fails, rather than warns */

    /* Read by preflight_run. */
    const cJSON *application;
    const cJSON *task_definition;
    const cJSON *routes; /* of the production listener's load balancer */
};

struct diagnosis {
    cJSON *failures;
    cJSON *warnings;
    bool misses_listener; /* which may only be too new to show */
};

/* Calls nothing. */
struct diagnosis preflight_judge(const struct preflight *subject);
/* Reads what is missing, judges, and warns or fails as the property Preflight says. */
CHECKED const struct error *preflight_run(struct request *req, struct preflight subject);
/* Turns a missing permission into a warning. */
CHECKED const struct error *preflight_excuse(struct request *req, const struct error *error);
