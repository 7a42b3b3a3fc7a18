/* The end of a resource that has ownership tags: it is deleted, released or left alone, as those say. */
#pragma once

#include "handler.h"

/* What differs between such resources. `found` is the resource as AWS describes it. */
struct owned_kind {
    const char *noun;
    const void *details; /* the type's own, for find_made_from */
    /* What a Create with these properties would have made or adopted; NULL for nothing. */
    struct reply (*find_made_from)(struct request *req, const void *details, const cJSON *properties);
    const char *(*arn_of)(const struct request *req, const cJSON *found);
    /* Whether a failure to read its tags means that it has just been deleted. */
    bool (*is_gone)(struct request *req, const cJSON *found, const struct error *error);
    /* Waits until it is safe to delete, and deletes it. The properties are those that it was made from. */
    struct progress (*remove)(struct request *req, const cJSON *found, const cJSON *properties);
};

/*
 * Whether this Delete is the cleanup after an update. Another logical id may have adopted or claimed the same
 * thing only moments ago, so the tags may not say so yet.
 */
bool may_have_been_taken_over(struct request *req);

/* A Delete whose physical id names the resource. */
CHECKED struct progress let_go(struct request *req, const struct owned_kind *kind, struct reply found);
/* A Delete that follows a failed or cancelled Create, whose id names nothing. */
CHECKED struct progress let_go_of_remains(struct request *req, const struct owned_kind *kind);
/*
 * A replacement that failed after making its resource gets no Delete, so its rollback has to clear that away.
 * `present_arn` is the resource that stays.
 */
CHECKED struct progress let_go_of_failed_replacement(struct request *req, const struct owned_kind *kind,
                                                     const char *present_arn);
