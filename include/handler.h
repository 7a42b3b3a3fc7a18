/*
 * What a resource type is made of: a property table and a few step functions.
 *
 * A step looks before it writes, so running it twice is harmless. It never frees, sleeps, retries or answers
 * CloudFormation. Only `state` lasts from one step to the next, which may run in another invocation.
 */
#pragma once

#include "aws.h"
#include "schema.h"

enum request_type {
    REQUEST_CREATE,
    REQUEST_UPDATE,
    REQUEST_DELETE
};

struct request {
    enum request_type type;
    bool is_rollback;     /* an Update that reverts another */
    bool expects_cleanup; /* a Delete follows a replacement. Terraform sends none */
    const char *id;       /* the physical id that came with the event; "" on Create */
    const char *owner;    /* "<stack>-<logical id>", both hashed; "" for an anonymous Terraform call */
    const char *stack_name;
    const char *logical_id;
    const char *request_id;
    const char *operation; /* tells apart two stack operations that use the same request id */
    /* Valid on Create and Update. On Delete, and in the old ones, whatever is invalid is just missing. */
    const cJSON *properties;
    const cJSON *old_properties;
    struct aws *aws;
    cJSON *state;
    const struct error *failure; /* in `undo`: why the request is failing. The step may add to it */
};

enum progress_kind {
    PROGRESS_DONE,
    PROGRESS_FAILED,
    PROGRESS_WAITING,
    PROGRESS_CHANGED
};

struct progress {
    enum progress_kind kind;
    const struct error *error;
    const char *waiting_for;
    const char *id;
    const cJSON *attributes;
};

CHECKED struct progress done(void);
/* How a Create or an Update ends. The attributes are text, and all of them are given every time. */
CHECKED struct progress done_with(const char *id, const cJSON *attributes);
CHECKED struct progress failed(const struct error *error);
/* done(), unless there is an error. */
CHECKED struct progress done_unless(const struct error *error);
/* Runs the step again after a pause. The text completes "waiting for ...", and is logged when it changes. */
CHECKED struct progress again(const char *waiting_for, ...) PRINTF_LIKE(1, 2);
/* Runs the step again at once, to look at what has just changed; or fails, if there is an error. */
CHECKED struct progress look_again_unless(const struct error *error);
CHECKED struct progress look_again(void);

static inline bool is_done(struct progress progress)
{
    return progress.kind == PROGRESS_DONE;
}

typedef struct progress (*step)(struct request *req);

struct attribute {
    const char *name;
    const char *doc;
};

struct resource_type {
    const char *name;
    const char *ref; /* what Ref returns, for the docs */
    const struct property *properties;
    const struct attribute *attributes; /* ends with an empty row */
    bool is_offline;                    /* makes no AWS call */
    bool serves_terraform;
    /* Optional. Rules that span properties. Any property may be missing, having been found invalid. */
    void (*check)(const cJSON *properties, struct mistakes *mistakes);
    step apply; /* Create and Update */
    step remove;
    /* Optional. Takes back what `apply` has under way when it fails, times out or is cancelled. */
    step undo;
};

/* Every type, up to a NULL. */
extern const struct resource_type *const resource_types[];

void request_note(struct request *req, const char *format, ...) PRINTF_LIKE(2, 3);
/* Goes to the log and to the attribute Warnings, once. */
void request_warn(struct request *req, const char *format, ...) PRINTF_LIKE(2, 3);

/* Seconds since the epoch. */
long request_now(const struct request *req);
/* Seconds since this was first asked under that name, which is a member of the state. */
long request_seconds_in(struct request *req, const char *stopwatch);
/* Until the engine stops waiting. */
long request_seconds_left(const struct request *req);
/* For the current step, brings the deadline forward to so many minutes after the request began. */
void request_limit_minutes(struct request *req, long minutes);
/* What keeps a rollback from its work for good, or NULL. It may be the very thing that failed the Update. */
const char *request_rollback_obstacle(const struct request *req, struct progress progress);
/*
 * Whether there is such an obstacle, which it then warns of after `consequence` (a sentence, or ""). A
 * rollback that fails leaves the stack stuck, so a type excuses it wherever traffic is safe.
 */
CHECKED bool request_excuse_rollback(struct request *req, struct progress progress, const char *consequence);
/* In a rollback, turns a denial into a short wait: the provider's role may be rolling back too. */
CHECKED struct progress request_outlast_denial(struct request *req, struct progress progress);

/*
 * Asked by a Delete whose id is not one that its type returns. The Create failed or was cancelled, and what
 * it left has to be found from the properties; unless a later Create of the same logical id has succeeded,
 * in which case whatever is found belongs to that one.
 */
bool request_may_clear_remains(struct request *req);
/* Asked by a Delete: whether it takes back a Create, rather than removing a resource that was in use. */
bool request_reverts_create(struct request *req);
/* Asked by a Delete: whether its whole stack is being deleted. */
bool request_ends_stack(const struct request *req);
