/* What is asked of CloudFormation. Any answer may be a few seconds old. */
#pragma once

#include "aws.h"
#include "base/platform.h"

/* One of CloudFormation's timestamps; 0 if it is absent. */
millis stack_time(const cJSON *node, const char *member);

/* Of two pictures of one stack. */
bool stack_is_older(const cJSON *stack, const cJSON *other);
/* A picture is saved between steps, so its parameters and outputs are left out. */
const cJSON *stack_needed_part(const cJSON *stack);

CHECKED struct reply stack_describe(struct aws *aws, const char *stack_id);
CHECKED struct reply stack_describe_resource(struct aws *aws, const char *stack_id, const char *logical_id);
/*
 * The newest event of the stack itself whose status `is_wanted`, or nothing. The search ends at the first
 * event that is older than `since`.
 */
CHECKED struct reply stack_find_event(struct aws *aws, const char *stack_id, bool (*is_wanted)(const char *),
                                      millis since);
/* Newest first, back to the last change of the stack's own status, and no further back than `since`. */
CHECKED struct reply stack_latest_events(struct aws *aws, const char *stack_id, millis since);
/* Newest first, back to the start of the stack's last update. */
CHECKED struct reply stack_events_of_update(struct aws *aws, const char *stack_id);
