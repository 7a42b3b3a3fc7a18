/* A deployment that is about to be made: whether it can work, and the request for it. */
#pragma once

#include "deployment/site.h"

struct plan {
    const cJSON *release; /* with what it left out taken from the live one */
    const cJSON *hooks;
    const char *config_name;
    bool ignores_alarms;
};

struct plan plan_of_release(const struct request *req, const struct site *site);
struct plan plan_of_restoration(const struct site *site, const cJSON *release, const cJSON *hooks);

/* The pre-flight checks, and whether it fits the time. While traffic is moving, it is not judged. */
CHECKED const struct error *plan_vet(struct request *req, const struct site *site, const struct plan *plan,
                                     bool traffic_is_settled);
/* Surge has to sit out the termination wait as well. */
CHECKED const struct error *plan_vet_for_surge(struct request *req, const struct site *site,
                                               const struct plan *plan);

/* CreateDeployment's input. */
cJSON *plan_request(const struct request *req, const struct site *site, const struct plan *plan);
