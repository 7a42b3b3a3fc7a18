/*
 * The one way to write an action of a pair. CodeDeploy writes the same actions and the last writer wins, so
 * a write waits for any shift to end, and is checked afterwards against one that began meanwhile.
 */
#pragma once

#include "domain/pair.h"

/* Done when no deployment is shifting. Read the pair first, the routes next, and ask this last. */
CHECKED struct progress traffic_await_calm(struct request *req, const struct pair *pair);
/*
 * A rollback begins with this. If the reverted update both changed the pair and deployed to its new group,
 * the old pair cannot come back until that deployment has, and the deployment's own rollback comes too late.
 */
CHECKED struct progress traffic_await_return(struct request *req, const struct pair *pair);

/* Sends the actions and any other changes to a route's address, in one call or none. Either may be NULL. */
CHECKED const struct error *traffic_write(struct request *req, const struct pair *pair, const char *address,
                                          const cJSON *actions, const cJSON *changes);
/* For actions that were written by creating their listener or rule. */
void traffic_note_write(struct request *req, const struct pair *pair, const char *address);
/* Every step that may follow a write begins with this. Done when all that was written still holds. */
CHECKED struct progress traffic_confirm(struct request *req, struct pair *pair);
/* An `undo` step. The rollback keeps whatever weights it finds, so it would not mend an overtaken write. */
CHECKED struct progress traffic_confirm_on_failure(struct request *req);

/* The actions with the pair's share on the live group, and the idle one at weight 0 where it may stay. */
cJSON *actions_sent_to_live(const struct pair *pair, const cJSON *actions, bool keep_idle);
/* Whether the actions send traffic to the idle group although it has no targets. */
CHECKED const struct error *traffic_is_lost(struct request *req, struct pair *pair, const cJSON *actions,
                                            bool *lost);
