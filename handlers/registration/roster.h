/* A target group's registered targets and the claims on them, and the two ways to change both. */
#pragma once

#include "domain/claims.h"

struct roster {
    const cJSON *group; /* NULL when it does not exist */
    const char *arn;
    const cJSON *registered; /* as targets_described gives them */
    struct claims claims;
};

CHECKED const struct error *roster_read(struct request *req, const char *group_reference,
                                        struct roster *roster);
/* Claims the targets, then registers them. */
CHECKED const struct error *roster_add(struct request *req, struct roster *roster, const cJSON *targets);

/* Which of its targets a claimant takes away with it. An anonymous request has only its list to go by. */
enum leaving {
    LEAVE_CLAIMED,
    LEAVE_MADE
};

/*
 * Drops the claims on the targets, and deregisters those that nobody else claims. `purpose` tells apart the
 * calls of one request. Done once nothing is left to do.
 */
CHECKED struct progress roster_release(struct request *req, struct roster *roster, const cJSON *targets,
                                       enum leaving leaving, const char *purpose);
