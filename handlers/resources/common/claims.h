/*
 * Claims on what cannot be tagged itself: targets, and a group's weight-0 entries on a listener. They are
 * packed into tags on the target group, which makes them a stored format:
 *
 *   cfn-bluegreen:claims:<owner>:<n>   up to 36 claims of 7 characters each
 *
 * A claim is "+" (the claimant put the thing there) or "=" (it found it there), then 36 bits of the SHA-256
 * of the thing's name in base64url. Each claimant writes only its own tags, so none overwrites another's.
 */
#pragma once

#include "step.h"

enum claim {
    CLAIM_NONE,
    CLAIM_FOUND,
    CLAIM_MADE
};

/* Taking a change back removes only what that change put there. Otherwise, what was found goes too. */
enum claim claim_needed_to_remove(bool takes_change_back);

struct claims {
    const char *group_arn;
    const char *owner;
    const cJSON *tags;
    const struct json_index *ours;
    const struct json_index *others;
};

struct claims claims_of(const char *group_arn, const cJSON *tags, const char *owner);
/* The owner's own claims are as this request last wrote them, since a read may be older than that. */
CHECKED const struct error *claims_read(struct run *run, const char *group_arn, const char *owner,
                                        struct claims *claims);
/* A group's tags without the owner's claims. */
cJSON *tags_of_others(const cJSON *tags, const char *owner);

enum claim claim_held(const struct claims *claims, const char *name);
bool is_claimed_by_others(const struct claims *claims, const char *name);

/*
 * A retained resource leaves its claims behind when its stack is deleted, and nobody would ever drop them. If
 * another stack claims one of the named things, this removes the claims of the stacks that are gone.
 */
CHECKED const struct error *claims_drop_abandoned(struct aws *aws, struct claims *claims, const cJSON *names);

/* The group's tags after the owner makes, finds and drops the named things. Each list may be NULL. */
cJSON *claims_changed(const struct claims *claims, const cJSON *made, const cJSON *found,
                      const cJSON *dropped);
/* Writes that change. An anonymous owner makes no claims. */
CHECKED const struct error *claims_write(struct run *run, struct claims *claims, const cJSON *made,
                                         const cJSON *found, const cJSON *dropped);
