/* How a service's Create or Update ends: its attributes, and warnings of whatever is not live. */
#pragma once

#include "resources/service/job.h"

extern const struct attribute service_attributes[];

CHECKED struct progress service_answer(struct service_job *job);
cJSON *service_attributes_as_they_are(struct request *req);
