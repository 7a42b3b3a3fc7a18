/* Where a deployment happens: the group, its service and pair, and the deployments that bear on a request. */
#pragma once

#include "domain/marker.h"
#include "domain/pair.h"

struct site {
    const cJSON *group; /* NULL when it does not exist */
    struct pair pair;
    /* Once read: recent deployments, and those that the group and the service point at. */
    const cJSON *history;
};

/* The properties that name the group to deploy to. A rollback deploys where the reverted Update did. */
const cJSON *site_properties(const struct request *req);
CHECKED const struct error *site_read(struct request *req, const cJSON *properties, struct site *site);
/* From the request's properties; the group must exist. */
CHECKED const struct error *site_require(struct request *req, struct site *site);
CHECKED const struct error *site_read_history(struct request *req, struct site *site);

/* The marker of the deployment that this request would make, but for what it replaces. */
struct marker request_marker(const struct request *req);
/* The deployment that this request has made, perhaps as a duplicate or with its reply lost; or NULL. */
const cJSON *site_own_deployment(const struct request *req, const struct site *site);
/* Whether this resource made it, in any request. */
bool is_own_rollout(const struct request *req, const cJSON *rollout);
/* What holds the group now, or NULL. */
CHECKED struct reply site_holder(struct request *req, const struct site *site);
