/* Registering a task definition that is a copy of another. */
#pragma once

#include "aws.h"

/*
 * A revision as RegisterTaskDefinition would take it, with its tags. NULL for one that is inactive.
 * `name` is set to its "family:revision".
 */
CHECKED struct reply task_definition_as_request(struct aws *aws, const char *reference, const char **name);
/* Gives the new revision's "family:revision". */
CHECKED struct reply task_definition_register(struct aws *aws, const cJSON *request);

/* Of a "family:revision". A bare family has revision 0. */
const char *task_definition_family(const char *name);
long task_definition_revision(const char *name);
/* Whether the one is a later revision of the other's family, as any copy of that is. */
bool task_definition_is_later(const char *one, const char *other);
