/* How an invocation's work ended, as the worker tells the supervisor. */
#pragma once

#include "cfn/event.h"

enum verdict_kind {
    VERDICT_SUCCESS,
    VERDICT_FAILED,
    VERDICT_HANDED_OVER
};

struct verdict {
    enum verdict_kind kind;
    const char *id;
    const char *reason;
    const cJSON *data;
    const cJSON *warnings; /* of a success */
};

/*
 * A failed Update or Delete keeps its id. A failed Create gets one that names no resource, so the Delete that
 * follows cannot take somebody else's; it also records whether anything may have been written.
 */
struct verdict verdict_failed(const struct event *event, const char *reason, bool may_have_written);
/* A failure before any step has run in this invocation. */
struct verdict verdict_refused(const struct event *event, const char *reason);
bool id_says_nothing_was_written(const char *id);

const char *verdict_print(struct verdict verdict);
struct verdict verdict_parse(const struct event *event, const char *text);
