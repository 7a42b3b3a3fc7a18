/* The phases that look for the service, and decide whether the request may manage what they find. */
#pragma once

#include "resources/service/job.h"

CHECKED struct progress find_service(void *subject);
CHECKED struct progress check_owner(void *subject);
/* The tags that the service is to have once the request manages it. */
cJSON *service_wanted_tags(const struct service_job *job);
