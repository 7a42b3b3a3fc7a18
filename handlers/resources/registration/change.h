/* What a registration's Create or Update has to change, as one step sees it. */
#pragma once

#include "handler.h"
#include "resources/registration/group_targets.h"

/* Saved from one step to the next. The lists are sets of targets, as targets.h makes them. */
struct change_state {
    cJSON *added;     /* what this request has registered */
    cJSON *accepted;  /* those of them that AWS is known to have taken, whatever a late read shows */
    cJSON *displaced; /* the function that it took out of a Lambda group to make room */
    cJSON *refused;   /* what a rollback could not put back */
    long refused_at;  /* when AWS first refused a target */
};

struct change {
    struct request *req;
    struct change_state *state;

    /* From change_read. */
    struct group_targets group;
    const cJSON *wanted;
    const cJSON *earlier; /* what the resource is known to have had in this group */
    const cJSON *leaving;
    bool moves_group;
};

struct change change_begin_step(struct request *req);
CHECKED const struct error *change_read(struct change *change);

/* Whose the claims were before this request. */
const char *change_earlier_owner(const struct change *change);
/* The targets that the change would take out of service in this group. */
const cJSON *change_outgoing(const struct change *change);
/* Drops the claims on the targets that are leaving, and deregisters the outgoing ones. */
CHECKED const struct error *change_release_leaving(struct change *change);
CHECKED const struct error *change_put_back_displaced(struct change *change);
