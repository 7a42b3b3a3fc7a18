/* Takes away the weight-0 entries and the anchor rules that an association no longer needs. */
#pragma once

#include "domain/tags.h"

/* Marks the rules that associations make. The last one to claim a listener deletes its anchor. */
#define ANCHOR_TAG OUR_TAG("anchor")

/*
 * For every listener and group of `properties` that `kept` (which may be NULL) does not have too. With
 * `only_made`, entries that were there before the association stay.
 */
CHECKED struct progress association_detach(struct request *req, const cJSON *properties, const cJSON *kept,
                                           bool only_made);
