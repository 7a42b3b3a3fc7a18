/*
 * Whose a group, listener or rule is. These tags say so, and they are a stored format:
 *
 *   cfn-bluegreen:owner         the owner
 *   cfn-bluegreen:adopted-from  its earlier owners, oldest first, with spaces between; "nobody" for no tag
 *   cfn-bluegreen:kept-by       an owner that has dropped AdoptExisting, and whose Delete therefore deletes
 *   cfn-bluegreen:created-by    the hashed request id of a Create with AdoptExisting that adopted nothing
 */
#pragma once

#include "domain/tags.h"

#define ADOPT_EXISTING_PROPERTY(what)                                                                      \
    {                                                                                                      \
        "AdoptExisting", PROPERTY_BOOLEAN, LOCAL,                                                          \
            .fallback = "false",                                                                           \
            .doc = "Take over " what ". Delete then only releases it, until an update drops this property" \
    }

bool is_owned(const cJSON *tags);
bool is_owned_by(const cJSON *tags, const char *owner);
bool is_owned_in_stack(const cJSON *tags, const char *neighbour);
bool is_of_same_stack(const char *owner, const char *other);

/* Why the request may not manage the resource, or NULL. `misfit` is what rules out adoption, or NULL. */
CHECKED const struct error *ownership_objection(struct request *req, const cJSON *tags, const char *what,
                                                const char *misfit);
/* The tags that a resource should have once the request manages it; `current` is NULL for a new one. */
cJSON *ownership_tags(const struct request *req, const cJSON *current);

bool ownership_allows_delete(const cJSON *tags, const char *owner);
/* The tags that are left when the owner, or an earlier one, lets go without deleting. */
cJSON *ownership_released(const cJSON *tags, const char *owner);
