/* One run of the function, as Lambda describes it. */
#pragma once

#include "base/platform.h"

struct invocation {
    const char *request_id;
    const char *function_arn;
    const char *trace_id;
    millis started;
    millis deadline;
    const char *payload; /* ends in a NUL, but may hold others */
    size_t length;
};

/* What Lambda is told at the end: a response, or a function error. */
struct invocation_result {
    const char *response;
    const char *error;
};

/* What came of handing an invocation to the worker: its text, or why there is none. */
struct work_report {
    const char *text;
    const char *mishap;
};
