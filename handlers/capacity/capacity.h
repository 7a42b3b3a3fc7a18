/* Room for a deployment's new tasks on EC2: the check, and the surge that borrows instances for them. */
#pragma once

#include "capacity/fit.h"
#include "domain/pair.h"

struct room {
    bool matters; /* false on Fargate, under managed scaling, or when nothing asks for it */
    bool needs_surge;
    const struct pair *pair;
    const cJSON *instances;
    struct demand demand;
    struct fit fit;
    long wanted;
};

CHECKED const struct error *capacity_survey(struct request *req, const struct pair *pair,
                                            const cJSON *release, struct room *room);
/* Done when the deployment may start. */
CHECKED struct progress capacity_secure(struct request *req, const struct room *room);

/* The Auto Scaling group that this request may borrow from, or have to give back to; "" for none. */
const char *capacity_lender(const struct request *req);
/* Looks for a loan that a duplicate of the request has taken, so that capacity_is_borrowed knows of it. */
CHECKED const struct error *capacity_notice_loan(struct request *req);
bool capacity_is_borrowed(const struct request *req);
/* The check found room on a cluster of fixed size, and Capacity.Check wants a lack of it to fail. */
bool capacity_was_promised(const struct request *req);
/* The properties name the deployment group. What cannot be given back is a warning, never a failure. */
CHECKED struct progress capacity_give_back(struct request *req, const cJSON *properties);
