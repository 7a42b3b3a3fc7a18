/* Returning a loan's instances, one at a time: choose one, drain it, and terminate it once it is empty. */
#pragma once

#include "bluegreen/capacity/ledger.h"
#include "services/ecs.h"

enum {
    SECONDS_KEPT_FOR_CLOSING = 12 /* the loan, before the run's deadline */
};

/* One step. Done once the loan is closed, with a warning if instances had to stay. Fails if time runs out. */
CHECKED struct progress loan_repay(const struct ledger *ledger, struct service_ref service);
/* Whether the instance that is being returned has time left. */
bool repayment_may_wait(struct run *run);
