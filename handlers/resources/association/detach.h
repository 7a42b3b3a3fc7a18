/* Takes away the weight-0 entries and the anchor rules that an association no longer needs. */
#pragma once

#include "bluegreen/pair.h"
#include "handler.h"
#include "resources/common/claims.h"

/* With CLAIM_MADE as the least claim, entries that were there before the association stay. */
CHECKED struct progress detach_all(struct request *req, enum claim least);
/* For an Update: what the old properties name and the new ones do not. */
CHECKED struct progress detach_outdated(struct request *req, const struct pair *new_pair, enum claim least);
