/* Puts both groups of the pair on the association's listeners. */
#pragma once

#include "bluegreen/pair.h"
#include "handler.h"

/* Done when nothing is left to write. */
CHECKED struct progress attach_pair(struct request *req, struct pair *pair, const cJSON *listeners);
