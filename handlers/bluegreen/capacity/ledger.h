/*
 * All the loans on one Auto Scaling group, as one borrower sees them. They run side by side, and the group's
 * desired capacity is its base plus all that is owed.
 *
 * Auto Scaling has no conditional write, so borrowers keep out of each other's way by time. Each writes only
 * its own tag, and acts on it once it has stood long enough for any tag written at the same moment to show.
 */
#pragma once

#include "bluegreen/capacity/loan.h"
#include "step.h"

enum {
    MOST_LOANS = 50 /* Auto Scaling's quota of tags on a group */
};

struct ledger {
    struct run *run;
    const char *group_name;
    const cJSON *group; /* as described; NULL when there is none */
    struct loan
        own; /* like the others, without an instance that has been returned since its tag was written */
    long owed_on_tag; /* with it */
    struct loan others[MOST_LOANS];
    int other_count;
};

#define each_other_loan(each, ledger)                                                                   \
    for (const struct loan *each = (ledger)->others; (each) < (ledger)->others + (ledger)->other_count; \
         (each)++)

/* Waits while AWS has yet to show this run's last write of its tag, or its last termination. */
CHECKED struct progress ledger_read(struct run *run, const char *group_name, const char *borrower,
                                    struct ledger *ledger);
/* Done if nothing has changed since it was read. To be called just before the capacity is changed. */
CHECKED struct progress ledger_confirm(const struct ledger *ledger);
/* Whether the borrower's own tag has stood long enough to be acted on. */
bool ledger_has_settled(const struct ledger *ledger);

/* These write the borrower's own tag. */
CHECKED const struct error *ledger_write(const struct ledger *ledger, struct loan loan);
CHECKED const struct error *ledger_close(const struct ledger *ledger);
/* From now on the instance counts as returned, whatever a late read shows. */
void ledger_note_terminated(const struct ledger *ledger, const char *instance_id);

long ledger_desired_capacity(const struct ledger *ledger);
long ledger_owed_by_others(const struct ledger *ledger);
/* The desired capacity without any loan. */
long ledger_base(const struct ledger *ledger);
/* What the desired capacity has to be for every loan to have its instances. */
long ledger_needed_capacity(const struct ledger *ledger);
/* Whether another active loan or reservation is younger than that. */
bool ledger_has_other_loan_within(const struct ledger *ledger, long seconds);
/* Whether another active loan owes instances. */
bool ledger_has_other_borrowers(const struct ledger *ledger);
