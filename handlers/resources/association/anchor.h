/* The rules that associations make where a listener has no action for the pair. See bluegreen/attach.h. */
#pragma once

#include "bluegreen/pair.h"
#include "handler.h"

/* From a rule's tags. The last association to claim a listener deletes its anchor. */
bool is_tagged_as_anchor(const cJSON *tags);
CHECKED const struct error *anchor_create(struct request *req, const struct pair *pair, const char *listener,
                                          long priority);
/* Gives the stack's anchor on the listener, if it has one, the priority that the properties ask for. */
CHECKED const struct error *anchor_move(struct request *req, const struct pair *pair, const char *listener);
