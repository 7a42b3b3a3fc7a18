/* Giving back whatever a borrower still owes. */
#pragma once

#include "bluegreen/capacity/spec.h"
#include "services/deployment_group.h"

bool capacity_may_be_owed(const struct capacity_spec *spec);
/* What cannot be given back is a warning, never a failure: the release itself is in order. */
CHECKED struct progress capacity_give_back(struct run *run, const struct capacity_spec *spec,
                                           struct group_ref group);
