/* Takes away the weight-0 entries and the anchor rules that an association no longer needs. */
#pragma once

#include "domain/pair.h"
#include "domain/tags.h"

/* Marks the rules that associations make. The last one to claim a listener deletes its anchor. */
#define ANCHOR_TAG OUR_TAG("anchor")

/*
 * For every listener and group of `properties`. An Update passes the pair of its new properties, and keeps
 * what those name too. With `only_made`, entries that were there before the association stay.
 */
CHECKED struct progress association_detach(struct request *req, const cJSON *properties,
                                           const struct pair *kept_pair, bool only_made);
