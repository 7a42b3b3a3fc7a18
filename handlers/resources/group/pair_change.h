/* Writing a group's loadBalancerInfo can rewrite its listeners, so the way has to be clear first. */
#pragma once

#include "bluegreen/pair.h"
#include "handler.h"

/* Done when the described group may be given that pair, and no route has an entry for a group that leaves. */
CHECKED struct progress clear_way_for_pair(struct request *req, const cJSON *group, struct pair *pair);
