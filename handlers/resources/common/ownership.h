/*
 * Whose a group, listener, rule or service is. These tags say so, and they are a stored format:
 *
 *   cfn-bluegreen:owner         the owner
 *   cfn-bluegreen:adopted-from  its earlier owners, oldest first, with spaces between; "nobody" for no tag
 *   cfn-bluegreen:kept-by       an owner that is without AdoptExisting, and whose Delete therefore deletes
 *   cfn-bluegreen:created-by    the hashed request id of the request that made it
 */
#pragma once

#include "handler.h"
#include "services/tags.h"

#define ADOPT_EXISTING_PROPERTY(what)                                                                      \
    {                                                                                                      \
        "AdoptExisting", PROPERTY_BOOLEAN, LOCAL,                                                          \
            .fallback = "false",                                                                           \
            .doc = "Take over " what ". Delete then only releases it, until an update drops this property" \
    }

/* NULL if it has none. */
const cJSON *ownership_owner(const cJSON *tags);
bool is_owned(const cJSON *tags);
bool is_owned_by(const cJSON *tags, const char *owner);
/* Its owner did not make it. */
bool was_adopted(const cJSON *tags);
/* By this request, or by its duplicate. */
bool was_made_by(const cJSON *tags, const struct request *req);
bool is_owned_in_stack(const cJSON *tags, const char *neighbour);
bool is_of_same_stack(const char *owner, const char *other);

/* Why the request may not manage the resource, or NULL. `misfit` is what rules out adoption, or NULL. */
CHECKED const struct error *ownership_objection(struct request *req, const cJSON *tags, const char *what,
                                                const char *misfit);
/* For what is never adopted or retained. */
cJSON *ownership_bare_tags(const struct request *req);
/* The tags that a resource should have once the request manages it; `current` is NULL for a new one. */
cJSON *ownership_tags(const struct request *req, const cJSON *current);

/*
 * Reads a resource's tags. A Create that meets what its logical id once retained records that at once, since
 * it may be cancelled in its first wait, and its Delete must then not take the resource for its remains.
 */
CHECKED struct reply ownership_read(struct request *req, const char *arn);
/* The same, for tags that have been read already. */
CHECKED struct reply ownership_note_found(struct request *req, const char *arn, const cJSON *tags);

bool ownership_allows_delete(const cJSON *tags, const char *owner);
/* The same, except that the rollback of a Create never deletes what that Create only found. */
bool ownership_lets_request_delete(struct request *req, const cJSON *tags);
/* The tags that are left when the owner, or an earlier one, lets go without deleting. */
cJSON *ownership_released(const cJSON *tags, const char *owner);
