/* Giving back whatever a borrower still owes. */
#pragma once

#include "bluegreen/capacity/spec.h"
#include "services/deployment_group.h"

/* A deployment tells tasks to stop, so what an earlier repayment saw of the instances no longer holds. */
void capacity_note_deployment(struct run *run);
bool capacity_may_be_owed(const struct capacity_spec *spec);
/* What cannot be given back is a warning, never a failure: the release itself is in order. */
CHECKED struct progress capacity_give_back(struct run *run, const struct capacity_spec *spec,
                                           struct group_ref group);
