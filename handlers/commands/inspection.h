/* All that is read of one blue/green service, and what is found wrong with it. */
#pragma once

#include "bluegreen/controller.h"
#include "bluegreen/findings.h"

struct inspection {
    const struct controller *controller;
    const cJSON *group; /* NULL when the controller has none, or it was not found */
    struct pair pair;   /* with the service, and the targets of both groups */
    /* Those that forward to the pair, and every default action, which shows that its listener exists. */
    const cJSON *routes;
    const cJSON *empty_groups; /* the ARNs of those that get traffic from these routes but have no targets */
    const cJSON *task_definition; /* the live one */
    const cJSON *config;          /* the deployment configuration, on a Network Load Balancer */
    struct deployment_report deployment;
    bool is_shifting;
    struct findings findings;
};

struct target_counts {
    long registered;
    long healthy;
    long starting;  /* their first health checks are under way */
    long unchecked; /* no listener uses their group, so they have no health */
};

/* NULL when the pair has no group of that ARN. */
const struct pair_member *inspected_member(const struct inspection *inspection, const char *group_arn);
struct target_counts inspected_targets(const struct inspection *inspection, const char *group_arn);
enum route_role inspected_role(const struct inspection *inspection, const cJSON *route);
bool lacks_deployment_group(const struct inspection *inspection);
