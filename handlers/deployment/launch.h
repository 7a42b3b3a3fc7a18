/* From the wish to deploy to a running deployment: its turn, the checks, room, and the one call. */
#pragma once

#include "deployment/plan.h"

/* Done once the request follows a deployment (see watch.h), or has found that it needs none. */
CHECKED struct progress launch_release(struct request *req);

/* The parts of that, for the rollback. A full look takes ten calls or so, and a long wait must not. */
CHECKED struct progress launch_rest(struct request *req);
CHECKED struct progress launch_take_turn(struct request *req, const struct site *site, const cJSON *holder);
CHECKED struct progress launch(struct request *req, const struct site *site, struct plan plan);
/* Takes up the deployment that an earlier step, or a duplicate of the request, has made. */
CHECKED struct progress launch_follow(struct request *req, const struct site *site, const cJSON *own);
