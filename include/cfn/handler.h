/* What a resource type is made of: a property table, and steps (see step.h) that serve a request. */
#pragma once

#include "schema.h"
#include "step.h"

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
    const char *operation;   /* tells apart two stack operations that use the same request id */
    const cJSON *stack_tags; /* a list of Key and Value; NULL if the stack cannot be read */
    /* Valid on Create and Update. On Delete, and in the old ones, whatever is invalid is just missing. */
    const cJSON *properties;
    const cJSON *old_properties;
    bool old_were_invalid; /* in a rollback, this means that its update wrote nothing */
    struct run *run;
    struct aws *aws; /* the run's */
};

typedef struct progress (*step)(struct request *req);

/* How a Create or an Update ends. The attributes are text, and all of them are given every time. */
CHECKED struct progress done_with(struct request *req, const char *id, const cJSON *attributes);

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

    /* For the rollback policy below. Without these, a rollback that cannot finish fails. */
    const char *if_rollback_gives_up; /* a sentence for the warning, saying what was left as it is */
    cJSON *(*attributes_as_they_are)(struct request *req);
};

/* Every type, up to a NULL. */
extern const struct resource_type *const resource_types[];
/* A hand-over payload of version 1, as this release would have written it. */
cJSON *hand_over_from_version_1(const cJSON *payload);

/*
 * The rollback policy, which the engine applies to every type.
 *
 * 1. A denied call is tried again for 10 seconds, since the provider's own role may be rolling back too.
 * 2. A rollback is blocked when a denial or a refusal lasts, or when its time runs out. Failing would leave
 * the stack stuck, so it gives up instead: it warns, runs `undo`, and succeeds with the id that it had.
 *
 * A type only marks the parts of its work that are exceptions to the second rule. Outside a rollback, these
 * functions change nothing.
 */

/* A part whose absence would be unsafe: if it is blocked, the rollback fails. */
CHECKED struct progress rollback_must_finish(struct request *req, struct progress progress);
/* A part that the rest can do without: if it is blocked, this warns of the consequence and returns done(). */
CHECKED struct progress rollback_may_skip(struct request *req, struct progress progress,
                                          const char *consequence);
bool rollback_is_blocked(const struct request *req, struct progress progress);

/*
 * Asked by a Delete whose id is not one that its type returns. The Create failed or was cancelled, and what
 * it left has to be found from the properties; unless a later Create of the same logical id has succeeded,
 * in which case whatever is found belongs to that one.
 */
bool request_may_clear_remains(struct request *req);
/* Asked by a Delete: whether it takes back a Create, rather than removing a resource that was in use. */
bool request_reverts_create(struct request *req);
/*
 * For work that must not rest on an old read. True while this request takes back writes that its reads may
 * not show yet. The request then cannot end in this step, so a step that puts work off has to ask each time.
 */
bool request_defer_if_early(struct request *req);
/* Asked by a Delete: whether its whole stack is being deleted. */
bool request_ends_stack(struct request *req);
/*
 * Asked by a Delete: the logical id of a native resource that the stack's last update gave this ARN, or NULL.
 * An error means that there may be one.
 */
CHECKED struct reply request_native_successor(struct request *req, const char *arn);
