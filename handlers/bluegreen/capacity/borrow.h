/* Making sure of room for a deployment's new tasks, by borrowing instances if need be. */
#pragma once

#include "bluegreen/capacity/room.h"

bool capacity_must_borrow(const struct capacity_spec *spec, const struct room *room);
/* Done when the deployment may start. */
CHECKED struct progress capacity_secure(struct run *run, const struct capacity_spec *spec,
                                        const struct room *room);

/* Whether the borrower owed instances when this run last looked. */
bool capacity_is_borrowed(struct run *run);
/* Looks for a loan that a duplicate of this run has taken. */
CHECKED const struct error *capacity_notice_loan(struct run *run, const struct capacity_spec *spec);
