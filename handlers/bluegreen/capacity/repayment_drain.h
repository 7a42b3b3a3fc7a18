/*
 * Emptying the chosen instance. One that is drained and then not terminated has to be set to ACTIVE, since
 * nothing else would ever let it take tasks again.
 */
#pragma once

#include "bluegreen/capacity/repayment_context.h"

/* The phase. Done once the instance may be terminated. */
CHECKED struct progress drain_instance(void *subject);
/* To be called before the loan's tag stops naming an instance that stays. */
CHECKED const struct error *reactivate_chosen_instance(const struct repayment *repayment);
/* For an instance that this run has drained, if a duplicate of the run has since taken it off the tag. */
CHECKED const struct error *reactivate_forgotten_instance(const struct ledger *ledger);
/* For the instance that this run has drained, when an error ends the repayment. It warns if it cannot. */
void reactivate_on_giving_up(const struct ledger *ledger);
