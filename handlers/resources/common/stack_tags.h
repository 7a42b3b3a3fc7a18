/*
 * The stack's own tags, which CloudFormation puts on native resources but not on custom ones. No event says
 * what they were before, so one more tag records those that were copied. It is a stored format:
 *
 *   cfn-bluegreen:stack-tags  five hex digits for each, from the hash of "<key>=<value>"
 */
#pragma once

#include "handler.h"
#include "services/tags.h"

#define STACK_TAGS_RECORD OUR_TAG("stack-tags")

/* Neither does anything when the stack cannot be read. A copy that somebody has edited is theirs, and stays.
 */
void stack_tags_remove(const struct request *req, cJSON *tags);
/* The request's own Tags win. What does not fit is left out, with a warning. */
void stack_tags_add(const struct request *req, cJSON *tags);
