/* Following the request's deployment until it has met WaitFor or failed. A poll makes at most three calls. */
#pragma once

#include "deployment/site.h"

void watch_begin(struct request *req, const struct site *site, const char *deployment_id);
/* The deployment that the request follows, or "". */
const char *watched_id(const struct request *req);
const cJSON *watched_service(const struct request *req);

CHECKED struct progress watch(struct request *req);
