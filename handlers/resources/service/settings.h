/* What a service's properties come to in ECS's API. Nothing here calls AWS. */
#pragma once

#include "handler.h"

/* CreateService's input, apart from the tags and the target group's ARN. */
cJSON *service_creation_input(const cJSON *properties);
/*
 * The members of UpdateService that differ from a described service, apart from the count. A rollback gives
 * the properties that it reverts, and leaves alone what they did not change.
 */
cJSON *service_changes(const cJSON *properties, const cJSON *service, const cJSON *reverted);
/* Those settings that reach only new tasks, in the shape of the API. */
cJSON *settings_for_new_tasks(const cJSON *properties);
/* Whether a described service has a setting as this Update is to make it, so that it would not be written. */
bool shows_edit_already(const struct request *req, const cJSON *service);
bool concerns_new_tasks(const cJSON *changes);
/* The count that an Update is to send, or NULL. */
const cJSON *count_to_write(const struct request *req, const cJSON *service);

/* The names of the properties that differ from the described service, and that ECS cannot change. */
cJSON *unchangeable_differences(const cJSON *properties, const cJSON *service);
/* The first of those that this Update has edited, or NULL. */
const char *unchangeable_edit(const struct request *req, const cJSON *service);
