/* A service that takes another's place must not take its traffic by accident, or put older code there. */
#pragma once

#include "resources/service/job.h"

/* Refuses a start in a described target group that may be of the old service's pair. */
CHECKED const struct error *replacement_check_group(struct request *req, const cJSON *target_group);
/* The images to keep are those that are live once a release that is under way has moved its traffic. */
CHECKED struct progress replacement_await_live_release(struct request *req);
/* Changes the task definition to a copy, if the old service runs images that are to be kept. */
CHECKED const struct error *replacement_keep_images(struct request *req, const char **task_definition);

/* Tags the old service, because the Delete that follows cannot otherwise tell that it has been replaced. */
CHECKED const struct error *replacement_mark_old(struct service_job *job);
bool was_replaced(const cJSON *tags);
cJSON *without_replacement_mark(const cJSON *tags);

/* Finds out whether a described service has been replaced, but gets traffic still. */
CHECKED const struct error *replaced_service_has_traffic(struct request *req, const cJSON *service,
                                                         bool *answer);
void warn_of_replaced_traffic(struct run *run, struct service_ref old);
