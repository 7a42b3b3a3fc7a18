/* The stages of a Create or an Update: new targets go in, become healthy, and only then do old ones leave. */
#pragma once

#include "registration/roster.h"

struct change {
    struct roster roster;
    const cJSON *wanted;
    const cJSON *earlier; /* what the resource is known to have had in this group */
    const cJSON *leaving;
    bool moves_group;
};

CHECKED const struct error *change_read(struct request *req, struct change *change);
CHECKED struct progress change_admit(struct request *req, struct change *change);
CHECKED struct progress change_await_health(struct request *req, const struct change *change);
CHECKED struct progress change_claim(struct request *req, struct change *change);
/* Removes the old targets. Once it has begun to, there is nothing to undo. */
CHECKED const struct error *change_commit(struct request *req, struct change *change);
CHECKED const struct error *change_undo(struct request *req);
