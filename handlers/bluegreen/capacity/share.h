/* How many instances a deployment has to borrow, given what other deployments hold of the same group. */
#pragma once

#include <limits.h>

#include "bluegreen/capacity/ledger.h"
#include "bluegreen/capacity/room.h"

#define NO_NUMBER_WOULD_DO LONG_MAX

struct share {
    long on_their_way; /* instances that the group has or wants, and the cluster does not have yet */
    long to_add;       /* to its loan */
    long percent;      /* of one instance, that its tasks fill together */
};

/* `is_inherited` says that an earlier run recorded the borrower's loan, and may have repaid a part of it. */
struct share share_count(const struct ledger *ledger, const struct room *room, bool is_inherited);
/* An error that names the limit, if that many cannot be added now. */
CHECKED const struct error *share_check_limits(struct share share, const struct ledger *ledger,
                                               const struct capacity_spec *spec, const struct room *room);
/* How many instances of its loan lie beyond the group's MaxSize, once the earlier loans have theirs. */
long share_beyond_max_size(const struct ledger *ledger);
