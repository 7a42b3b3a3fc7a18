/*
 * What differs between the deployment controllers that can run a service blue/green. A `group` is the
 * service's deployment group as CodeDeploy describes it, and NULL under a controller that has none.
 */
#pragma once

#include "bluegreen/pair.h"
#include "step.h"

/* What a deployment does with a route that forwards to the pair. */
enum route_role {
    ROUTE_PRODUCTION,
    ROUTE_TEST,
    ROUTE_NOT_SHIFTED
};

/* A deployment, as a person wants to hear of it. Every text is "" when the service has had none. */
struct deployment_report {
    const char *id;
    const char *status; /* in the controller's own word */
    const char *stage;  /* where an active one stands, if the controller names that */
    const char *cause;  /* why it failed or was stopped, as sentences */
    long created_at;
    bool is_active;  /* it, or its rollback, is still running */
    bool has_failed; /* or was stopped */
};

struct controller {
    const char *name; /* for people */
    bool has_deployment_group;
    bool (*runs)(const cJSON *service);
    /* The references of the two target groups, for pair_read. */
    cJSON *(*target_groups)(const cJSON *service, const cJSON *group);
    /* Fills in as much of the pair's `serving` as the service shows. */
    const struct error *(*read_serving)(struct aws *aws, struct pair *pair);
    /* Done unless a deployment may be rewriting the service's routes, or has since the pair was read. */
    struct progress (*await_no_shift)(struct run *run, const struct pair *pair);
    enum route_role (*role_of)(const cJSON *service, const cJSON *group, const cJSON *route);
    /* The deployment under way, or else the last. A failure is reported, and not the rollback after it. */
    const struct error *(*report_deployment)(struct run *run, const struct pair *pair, const cJSON *group,
                                             struct deployment_report *report);
};

/* NULL for a service that is missing, or is not deployed blue/green. */
const struct controller *controller_of(const cJSON *service);
