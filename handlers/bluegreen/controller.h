/* What differs between the deployment controllers that can run a service blue/green. */
#pragma once

#include "services/ecs.h"
#include "step.h"

struct controller {
    const char *type; /* the service's deploymentController.type */
    /* Done unless a deployment may be rewriting the service's routes. */
    struct progress (*await_no_shift)(struct run *run, const cJSON *service, struct service_ref service_ref);
};

/* NULL for a service that is missing, or is not deployed blue/green. */
const struct controller *controller_of(const cJSON *service);
