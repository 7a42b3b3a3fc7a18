/*
 * The one way to write a route's actions. CodeDeploy and other resources write them too, and the last writer
 * wins. So a write waits for any shift to end, reads the route once more, and is checked afterwards.
 */
#pragma once

#include "bluegreen/pair.h"
#include "step.h"

/* Done when no deployment is shifting. Read the pair first, the routes next, and ask this last. */
CHECKED struct progress await_no_shift(struct run *run, const struct pair *pair);

/* Outside a shift, that means that one of the two reads is stale, or that the route is wrong. */
bool weights_contradict_service(const struct pair *pair, const cJSON *actions);
/* Done once neither the route's weights nor the live group can be from a stale read. */
CHECKED struct progress await_steady_weights(struct run *run, const struct pair *pair, const char *address,
                                             const cJSON *actions);

struct route_write {
    const char *address;
    const cJSON *seen; /* the route's actions, as the caller read them */
    const cJSON *actions;
    const cJSON *changes; /* optional: other members for the same call */
    bool replaces_all;    /* the actions are the caller's own, and not a copy of `seen` with other weights */
};

/*
 * Reads the route and writes it, with no call between, and logs the weights before and after. If the route is
 * no longer as it was seen, this writes nothing and waits, so that the next step starts from a new read.
 */
CHECKED struct progress traffic_write(struct run *run, const struct pair *pair, struct route_write write);
/* Takes a group out of the route's forward action, and looks again. */
CHECKED struct progress traffic_remove_entry(struct run *run, const struct pair *pair, const cJSON *route,
                                             const char *group_arn);
/* For actions that were written by creating their listener or rule. */
void traffic_note_new_route(struct run *run, const struct pair *pair, const char *address,
                            const cJSON *actions);
bool traffic_has_unconfirmed_writes(struct run *run);
/* Whether a step with many routes to write should look again now, which frees its memory. */
bool traffic_has_written_enough(struct run *run);
/* Every step that may follow a write begins with this. Done when all that was written still holds. */
CHECKED struct progress traffic_confirm(struct run *run, struct pair *pair);

/* The actions with the pair's share on the live group, and the idle one at weight 0 where it may stay. */
cJSON *actions_sent_to_live(const struct pair *pair, const cJSON *actions, bool keep_idle);
/* Finds out whether the actions send traffic to the idle group although it has no targets. */
CHECKED const struct error *routes_to_empty_group(struct run *run, struct pair *pair, const cJSON *actions,
                                                  bool *answer);
