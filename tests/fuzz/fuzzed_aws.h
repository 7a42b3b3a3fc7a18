/* Serves an event with the real resource types, on a platform whose replies come from the fuzz input. */
#pragma once

#include "handler.h"

/*
 * Each line of `replies` is "Operation status body", where status 0 is a broken connection. An operation's
 * lines are used in turn, and its last one for ever; with none it succeeds and says nothing. Returns the
 * answer, or NULL when none is due: after a hand-over, for Terraform, and for what is no request at all.
 */
const cJSON *serve_fuzzed(const char *payload, size_t length, const char *replies);
