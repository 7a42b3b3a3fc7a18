/* What a controller says of a service, in terms that are the same for every controller. */
#pragma once

#include "json.h"

/* Which groups and routes a service's deployments use. */
struct setup {
    const cJSON *target_groups; /* two names or ARNs; NULL when they cannot be found */
    /* A listener's ARN, when all of its routes are shifted, or else one rule's. "" for none. */
    const char *production;
    const char *test;
    const cJSON *group; /* CodeDeploy's deployment group; NULL under any other controller */
};

/* The deployment under way, or else the last one. Never a rollback, but what was rolled back. */
struct deployment_summary {
    const char *id;     /* NULL when there has been none. Any other text may be NULL too */
    const char *status; /* in the controller's own words */
    long started;       /* seconds since the epoch */
    bool is_active;
    bool has_failed;
    const char *stage;                /* where an active one stands, in a few words */
    const char *cause;                /* sentences on why it failed, or is not getting on */
    const char *approval;             /* the AWS CLI command that it is waiting for */
    const char *live_task_definition; /* where that is not the one of the service's PRIMARY tasks */
};
