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
    const char *status;   /* in the controller's own word */
    const char *stage;    /* where an active one stands, if the controller names that */
    const char *approval; /* the AWS CLI command that it is waiting for */
    const char *cause;    /* why it failed or is not getting on, as sentences */
    long created_at;
    bool is_active;
    bool has_failed; /* or was stopped */
};

#define NO_DEPLOYMENT \
    ((struct deployment_report){.id = "", .status = "", .stage = "", .approval = "", .cause = ""})

struct controller {
    const char *name; /* for people */
    bool has_deployment_group;
    bool (*runs)(const cJSON *service);
    /* The references of the two target groups, for pair_read. */
    cJSON *(*target_groups)(const cJSON *service, const cJSON *group);
    /* Fills in the pair's `serving` as far as it can. Without this, the PRIMARY task set is what serves. */
    const struct error *(*read_serving)(struct aws *aws, struct pair *pair);
    /* Done unless a deployment may be rewriting the service's routes, or has since the pair was read. */
    struct progress (*await_no_shift)(struct run *run, const struct pair *pair);
    enum route_role (*role_of)(const cJSON *service, const cJSON *group, const cJSON *route);
    /*
     * The deployment under way, or else the last: a failure, and not the rollback after it. The group is one
     * that groups_search found. A diagnosis takes several more calls.
     */
    const struct error *(*report_deployment)(struct run *run, const struct pair *pair, const cJSON *group,
                                             bool wants_diagnosis, struct deployment_report *report);
};

/* NULL for a service that is missing, or is not deployed blue/green. */
const struct controller *controller_of(const cJSON *service);
