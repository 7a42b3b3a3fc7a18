/*
 * The one way to write an action of a pair. CodeDeploy writes the same actions and the last writer wins, so
 * a write waits for any shift to end, and is checked afterwards against one that began meanwhile.
 */
#pragma once

#include "bluegreen/pair.h"
#include "step.h"

/* Done when no deployment is shifting. Read the pair first, the routes next, and ask this last. */
CHECKED struct progress await_no_shift(struct run *run, const struct pair *pair);

/* Sends the actions and any other changes to a route's address, in one call or none. Either may be NULL. */
CHECKED const struct error *traffic_write(struct run *run, const struct pair *pair, const char *address,
                                          const cJSON *actions, const cJSON *changes);
/* For actions that were written by creating their listener or rule. */
void traffic_note_write(struct run *run, const struct pair *pair, const char *address);
bool traffic_has_unconfirmed_writes(struct run *run);
/* Every step that may follow a write begins with this. Done when all that was written still holds. */
CHECKED struct progress traffic_confirm(struct run *run, struct pair *pair);

/* The actions with the pair's share on the live group, and the idle one at weight 0 where it may stay. */
cJSON *actions_sent_to_live(const struct pair *pair, const cJSON *actions, bool keep_idle);
/* Finds out whether the actions send traffic to the idle group although it has no targets. */
CHECKED const struct error *routes_to_empty_group(struct run *run, struct pair *pair, const cJSON *actions,
                                                  bool *answer);
