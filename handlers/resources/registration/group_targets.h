/* A target group's registered targets and the claims on them, and the ways to change both. */
#pragma once

#include "resources/common/claims.h"
#include "step.h"

struct group_targets {
    const cJSON *group; /* NULL when it does not exist */
    const char *arn;
    const cJSON *registered; /* as targets_described gives them */
    struct claims claims;    /* as one claimant sees them */
};

CHECKED const struct error *group_targets_read(struct run *run, const char *group_reference,
                                               const char *claimant, struct group_targets *group);
/* The same targets, as another claimant sees them. */
struct group_targets group_targets_seen_by(const struct group_targets *group, const char *claimant);

/* Those of the targets on which the claimant has at least that claim. An anonymous one takes them all. */
cJSON *group_targets_claimed(const struct group_targets *group, const cJSON *targets, enum claim least);
/*
 * What a Targets property lists, and whatever else is registered under the claimant's claim. Claims outlast
 * properties when an update fails and nothing rolls it back.
 */
cJSON *group_targets_held(const struct group_targets *group, const cJSON *listed);

/* Claims the targets, then registers them. */
CHECKED const struct error *group_targets_add(struct run *run, struct group_targets *group,
                                              const cJSON *targets);
/* Drops the claims on the targets, and deregisters its own among them that nobody else claims. */
CHECKED const struct error *group_targets_release(struct run *run, struct group_targets *group,
                                                  const cJSON *targets, enum claim least);
/* Moves another claimant's claims on what it holds to this one. */
CHECKED const struct error *group_targets_inherit(struct run *run, struct group_targets *group,
                                                  const char *earlier_claimant, const cJSON *listed);
