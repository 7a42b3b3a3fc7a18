/* What every fuzz target has: an entry point inside a fresh arena, and the properties that they share. */
#pragma once

#include <string.h>

#include "handler.h"

/* Each target defines this. The input ends in a NUL, but may hold others. */
void fuzz(const char *input, size_t length);

#define require(property) ((property) ? (void)0 : report_broken(#property, __FILE__, __LINE__))
_Noreturn void report_broken(const char *property, const char *file, int line);

bool is_utf8(const char *text);
/* Returns the response for CloudFormation, having required that it would be accepted. */
const cJSON *require_sound_answer(const char *body);
