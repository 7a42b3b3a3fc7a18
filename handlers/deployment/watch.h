/* Following the request's deployment until it has met WaitFor or failed. A poll makes at most three calls. */
#pragma once

#include "deployment/site.h"

void watch_begin(struct request *req, const struct site *site, const char *deployment_id);
/* The deployment that the request follows, or "". */
const char *watched_id(const struct request *req);
const cJSON *watched_service(const struct request *req);

/* The termination wait has been ended for lack of time, and only its last moments remain. */
bool watch_is_cutting_short(const struct request *req);

CHECKED struct progress watch(struct request *req);
