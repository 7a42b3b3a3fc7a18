/* From the wish to deploy to a running deployment: waiting its turn, the checks, room, and the one call. */
#pragma once

#include "deployment/site.h"

/* Done once the request follows a deployment (see watch.h), or has found that it needs none. */
CHECKED struct progress launch_release(struct request *req);

/* For the rollback, which launches a release of its own choosing. */
CHECKED struct progress launch_take_turn(struct request *req, const struct site *site, const cJSON *holder);
CHECKED struct progress launch(struct request *req, const struct site *site, const cJSON *release,
                               const cJSON *hooks);
/* Takes up the deployment that an earlier step, or a duplicate of the request, has made. */
CHECKED struct progress launch_follow(struct request *req, const struct site *site, const cJSON *own);
/* Waits, cheaply, for the deployment that launch_take_turn last found in the way. */
CHECKED struct progress launch_await_turn(struct request *req);
