/* What a borrower that is giving instances back has to allow for in the other loans on its group. */
#pragma once

#include "bluegreen/capacity/ledger.h"

/* How many instances may go: never more than were borrowed, whoever has scaled the group since. */
long instances_to_return(const struct ledger *ledger);
/* The ids of the instances that other borrowers have chosen to return. */
const cJSON *instances_others_return(const struct ledger *ledger);
/*
 * Choices that were made at the same moment clash if they name one instance, or if this one has tasks that
 * need room elsewhere. The loan with the lower key keeps its choice.
 */
bool choice_must_yield(const struct ledger *ledger, bool needs_room);
/* A raise sets the whole number, so it would bring back an instance that was terminated just before it. */
bool capacity_is_about_to_be_raised(const struct ledger *ledger);
