#include "resources/common/ownership.h"

#include "bluegreen/propagation.h"
#include "resources/common/stack_tags.h"

#define OWNER OUR_TAG("owner")
#define ADOPTED_FROM OUR_TAG("adopted-from")
#define KEPT_BY OUR_TAG("kept-by")
#define CREATED_BY OUR_TAG("created-by")
#define NOBODY "nobody"

const cJSON *ownership_owner(const cJSON *tags)
{
    return json_get(tags, OWNER);
}

bool is_owned(const cJSON *tags)
{
    return ownership_owner(tags) != NULL;
}

bool is_owned_by(const cJSON *tags, const char *owner)
{
    return json_is(tags, OWNER, owner);
}

bool was_adopted(const cJSON *tags)
{
    return json_get(tags, ADOPTED_FROM) != NULL;
}

static const char *request_hash(const struct request *req)
{
    return text_digest(req->request_id, 12);
}

bool was_made_by(const cJSON *tags, const struct request *req)
{
    return json_is(tags, CREATED_BY, request_hash(req));
}

bool is_of_same_stack(const char *owner, const char *other)
{
    return text_equal(text_field(owner, '-', 0), text_field(other, '-', 0));
}

bool is_owned_in_stack(const cJSON *tags, const char *neighbour)
{
    return is_of_same_stack(json_text(tags, OWNER), neighbour);
}

/* The present owner is left out: a release that was cut short can leave it in the list. */
static cJSON *earlier_owners(const cJSON *tags, const char *except)
{
    cJSON *owners = json_list();
    const char *owner;
    for (int i = 0; *(owner = text_field(json_text(tags, ADOPTED_FROM), ' ', i)); i++)
        if (!is_owned_by(tags, owner) && !text_equal(owner, except))
            json_push_text(owners, owner);
    return owners;
}

const struct error *ownership_objection(struct request *req, const cJSON *tags, const char *what,
                                        const char *misfit)
{
    const char *owner = json_text(tags, OWNER);
    if (text_equal(owner, req->owner))
        return NULL;
    if (*owner && !is_of_same_stack(owner, req->owner))
        return error_new("%s already exists and belongs to another stack, so it was left alone. If that "
                         "stack has let it go, remove its cfn-bluegreen: tags.",
                         what);
    const char *remedy = "To take it over, set AdoptExisting: true. If a native resource of this stack has "
                         "it, first give that "
                         "DeletionPolicy: Retain in an update of its own, or the cleanup deletes it. With "
                         "the CDK, see docs/cdk.md: "
                         "a first move needs Migration.RETAIN, and a renamed construct needs its id back.";
    if (misfit)
        remedy = "Choose another, or remove it first.";
    if (!json_flag(req->properties, "AdoptExisting"))
        return error_new("%s already exists and is not this resource's, so it was left alone. %s", what,
                         remedy);
    if (misfit)
        return error_new("%s already exists and cannot be adopted: %s.", what, misfit);

    run_warn(req->run,
             "%s is being adopted. If this update removes a native resource that had it, that resource needs "
             "DeletionPolicy: Retain from an earlier update, or CloudFormation's cleanup deletes it.",
             what);
    return NULL;
}

/*
 * A Create that finds its own tag is a duplicate, or else the logical id is back for a resource that it once
 * retained. That is an adoption too, and its rollback must not delete.
 */
static void note_creation(const struct request *req, const cJSON *current, cJSON *tags)
{
    if (!current) {
        json_set_text(tags, CREATED_BY, request_hash(req));
        return;
    }
    bool is_another_create = req->type == REQUEST_CREATE && !was_made_by(current, req);
    if (is_another_create && !json_get(tags, ADOPTED_FROM))
        json_set_text(tags, ADOPTED_FROM, NOBODY);
}

/* The old properties may be those of an Update that was refused, and name a tag that is somebody else's. */
static bool was_applied(const cJSON *tags, const cJSON *old_tag)
{
    const char *key = json_text(old_tag, "Key");
    if (text_starts_with(key, OUR_TAG("")) || text_starts_with(key, "aws:"))
        return false;
    return json_is(json_member(tags, key), "", json_text(old_tag, "Value"));
}

cJSON *ownership_bare_tags(const struct request *req)
{
    return json_of(OWNER, req->owner);
}

cJSON *ownership_tags(const struct request *req, const cJSON *current)
{
    cJSON *tags = json_object();
    if (current)
        tags = json_copy(current);
    stack_tags_remove(req, tags);
    json_each(tag, json_get(req->old_properties, "Tags"))
        if (was_applied(tags, tag))
            json_set(tags, json_text(tag, "Key"), NULL);
    json_each(tag, json_get(req->properties, "Tags"))
        json_set(tags, json_text(tag, "Key"), json_get(tag, "Value"));
    stack_tags_add(req, tags);

    if (current && !is_owned_by(current, req->owner)) {
        cJSON *earlier = earlier_owners(current, req->owner);
        json_push_text(earlier, text_or(json_text(current, OWNER), NOBODY));
        json_set_text(tags, ADOPTED_FROM, json_join(earlier, " "));
    }
    json_set_text(tags, OWNER, req->owner);
    note_creation(req, current, tags);

    if (json_get(tags, ADOPTED_FROM) && !json_flag(req->properties, "AdoptExisting"))
        json_set_text(tags, KEPT_BY, req->owner);
    else if (json_is(tags, KEPT_BY, req->owner))
        json_set(tags, KEPT_BY, NULL);
    /* It has no more use then, and three tags are all that ownership may take. */
    if (json_get(tags, KEPT_BY))
        json_set(tags, CREATED_BY, NULL);
    return tags;
}

struct reply ownership_note_found(struct request *req, const char *arn, const cJSON *tags)
{
    if (req->type != REQUEST_CREATE || !is_owned_by(tags, req->owner))
        return reply_of(tags);
    const cJSON *noted = ownership_tags(req, tags);
    return (struct reply){noted, tags_write(req->aws, arn, tags, noted)};
}

struct reply ownership_read(struct request *req, const char *arn)
{
    struct reply tags = tags_read_patiently(req->run, arn);
    if (tags.error)
        return tags;
    return ownership_note_found(req, arn, tags.body);
}

bool ownership_allows_delete(const cJSON *tags, const char *owner)
{
    if (!is_owned_by(tags, owner))
        return false;
    return json_is_empty(earlier_owners(tags, NULL)) || json_is(tags, KEPT_BY, owner);
}

bool ownership_lets_request_delete(struct request *req, const cJSON *tags)
{
    if (!ownership_allows_delete(tags, req->owner))
        return false;
    if (req->type == REQUEST_DELETE && json_get(tags, ADOPTED_FROM))
        return !request_reverts_create(req);
    return true;
}

cJSON *ownership_released(const cJSON *tags, const char *owner)
{
    cJSON *left = json_copy(tags);
    cJSON *earlier = earlier_owners(tags, owner);
    if (!is_owned_by(tags, owner)) {
        if (json_has(earlier_owners(tags, NULL), owner))
            json_set_text(left, ADOPTED_FROM, text_or(json_join(earlier, " "), NOBODY));
        return left;
    }

    const char *heir = text_after_last(json_join(earlier, " "), ' ');
    if (*heir && !text_equal(heir, NOBODY)) {
        json_set_text(left, OWNER, heir);
        json_set_text(left, ADOPTED_FROM, text_or(json_join(earlier_owners(left, owner), " "), NULL));
        return left;
    }
    for (const char *const *key = TEXTS(OWNER, ADOPTED_FROM, KEPT_BY, CREATED_BY, STACK_TAGS_RECORD); *key;
         key++)
        json_set(left, *key, NULL);
    return left;
}
