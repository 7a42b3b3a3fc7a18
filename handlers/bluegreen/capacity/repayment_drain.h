/*
 * Emptying the chosen instance. One that is drained and then not terminated has to be set to ACTIVE, since
 * nothing else would ever let it take tasks again.
 */
#pragma once

#include "bluegreen/capacity/repayment_context.h"

/* Nothing is terminated until 15 seconds after the first look that finds no running task in the way. */
void note_tasks_in_the_way(struct run *run, bool any_runs);
/* The phase. Done once the instance may be terminated. */
CHECKED struct progress drain_instance(void *subject);
/* To be called before the loan's tag stops naming an instance that stays. */
CHECKED const struct error *reactivate_chosen_instance(const struct repayment *repayment);
/* For an instance that this run has drained, if a duplicate of the run has since taken it off the tag. */
CHECKED const struct error *reactivate_forgotten_instance(const struct ledger *ledger);
