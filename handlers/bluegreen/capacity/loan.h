/*
 * What one deployment holds of an Auto Scaling group. It is a tag on that group, so that a duplicate run
 * borrows nothing twice, other deployments can allow for it, and a later run can give back what a crash left.
 * A stored format:
 *
 *   cfn-bluegreen:surge:<borrower> = "<since> <base> <instances owed> <instance being drained>"
 *
 * A deployment whose tasks fit without borrowing reserves their room instead:
 *
 *   cfn-bluegreen:surge:<borrower> = "<since> <base> 0 room=<percent of one instance>"
 */
#pragma once

#include "json.h"

struct loan {
    const char *tag_key;
    bool is_open;
    long since; /* when it was taken or last enlarged, in seconds since the epoch */
    long base;  /* the group's desired capacity without any loan */
    long owed;
    const char *draining; /* an instance's id, or "" */
    long reserved_percent;
};

const char *loan_tag_key(const char *borrower);
bool is_loan_tag(const cJSON *tag);
/* Without a tag, the loan is not open. */
struct loan loan_in_tag(const cJSON *tag);
const char *loan_tag_value(const struct loan *loan);

/* Whether its deployment may still be counting on the room. One that is repaid is not, though its tag
 * remains. */
bool loan_is_active(const struct loan *loan, long now);
/* The order in which loans get room. One that is not open comes last. */
bool loan_goes_before(const struct loan *one, const struct loan *other);
