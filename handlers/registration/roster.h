/* A target group's registered targets and the claims on them, and the ways to change both. */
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
/* The same roster, as another claimant sees it. */
struct roster roster_seen_by(const struct roster *roster, const char *owner);

/* Those of the targets on which the claimant has at least that claim. An anonymous one takes them all. */
cJSON *roster_own(const struct roster *roster, const cJSON *targets, enum claim least);
/*
 * What a Targets property lists, and whatever else is registered under the claimant's claim. Claims outlast
 * properties when an update fails and nothing rolls it back.
 */
cJSON *roster_holdings(const struct roster *roster, const cJSON *listed);

/* Claims the targets, then registers them. */
CHECKED const struct error *roster_add(struct request *req, struct roster *roster, const cJSON *targets);
/* Drops the claims on the targets, and deregisters its own among them that nobody else claims. */
CHECKED const struct error *roster_release(struct request *req, struct roster *roster, const cJSON *targets,
                                           enum claim least);
/* Moves another claimant's claims on its holdings to this one. */
CHECKED const struct error *roster_inherit(struct request *req, struct roster *roster,
                                           const char *earlier_owner, const cJSON *listed);
