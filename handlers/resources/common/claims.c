#include "resources/common/claims.h"

#include <stdlib.h>
#include <string.h>

#include "services/arn.h"
#include "services/tags.h"
#include "state.h"

#define CLAIMS_TAG OUR_TAG("claims:")
enum {
    DIGEST_SIZE = 6,
    CLAIM_SIZE = 1 + DIGEST_SIZE,
    CLAIMS_IN_A_TAG = 36
};

struct claims_state {
    cJSON *written; /* [{key, tags}]: by group and owner, the owner's tags as this request last wrote them */
};

static struct claims_state *claims_state(struct run *run)
{
    static const struct saved_field fields[] = {
        SAVED("written", struct claims_state, written),
        {0},
    };
    return run_state(run, (struct saved_struct){"claims", sizeof(struct claims_state), fields});
}

static const char *digest_of(const char *name)
{
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
    unsigned long long bits = strtoull(text_digest(name, 9), NULL, 16);
    char *digest = text_slice("AAAAAA", DIGEST_SIZE);
    for (int i = DIGEST_SIZE - 1; i >= 0; i--, bits >>= 6)
        digest[i] = alphabet[bits & 63];
    return digest;
}

static bool is_tag_of(const cJSON *tag, const char *owner)
{
    return text_starts_with(tag->string, text_format(CLAIMS_TAG "%s:", owner));
}

cJSON *tags_of_others(const cJSON *tags, const char *owner)
{
    cJSON *others = json_object();
    json_each(tag, tags)
        if (!is_tag_of(tag, owner))
            json_set(others, tag->string, tag);
    return others;
}

static cJSON *unpack(const cJSON *tags, const char *owner, bool owners_own)
{
    cJSON *claims = json_list();
    json_each(tag, tags) {
        if (!text_starts_with(tag->string, CLAIMS_TAG) || is_tag_of(tag, owner) != owners_own)
            continue;
        for (const char *claim = json_text(tag, ""); strlen(claim) >= CLAIM_SIZE; claim += CLAIM_SIZE)
            json_push(claims,
                      json_of("mark", text_slice(claim, 1), "digest", text_slice(claim + 1, DIGEST_SIZE)));
    }
    return claims;
}

struct claims claims_of(const char *group_arn, const cJSON *tags, const char *owner)
{
    return (struct claims){group_arn, owner, tags, json_index(unpack(tags, owner, true), "digest"),
                           json_index(unpack(tags, owner, false), "digest")};
}

static const char *key_of(const char *group_arn, const char *owner)
{
    return text_format("%s %s", group_arn, owner);
}

static cJSON *last_write(struct run *run, const char *group_arn, const char *owner)
{
    return (cJSON *)json_find(claims_state(run)->written, "key", key_of(group_arn, owner));
}

const struct error *claims_read(struct run *run, const char *group_arn, const char *owner,
                                struct claims *claims)
{
    struct reply tags = tags_read(run->aws, group_arn);
    const cJSON *write = last_write(run, group_arn, owner);
    if (tags.body && write) {
        cJSON *known = tags_of_others(tags.body, owner);
        json_each(tag, json_get(write, "tags"))
            json_set(known, tag->string, tag);
        tags.body = known;
    }
    *claims = claims_of(group_arn, tags.body, owner);
    return tags.error;
}

enum claim claim_held(const struct claims *claims, const char *name)
{
    const cJSON *claim = json_lookup(claims->ours, digest_of(name));
    if (!claim)
        return CLAIM_NONE;
    if (json_is(claim, "mark", "+"))
        return CLAIM_MADE;
    return CLAIM_FOUND;
}

enum claim claim_needed_to_remove(bool takes_change_back)
{
    if (takes_change_back)
        return CLAIM_MADE;
    return CLAIM_FOUND;
}

bool is_claimed_by_others(const struct claims *claims, const char *name)
{
    return json_lookup(claims->others, digest_of(name)) != NULL;
}

static const struct json_index *digests_of(const cJSON *names)
{
    cJSON *digests = json_list();
    json_each(name, names)
        json_push_text(digests, digest_of(json_text(name, "")));
    return json_index(digests, "");
}

/* Claims that stay keep their order, so that most tags stay as they are. */
static cJSON *claims_after(const struct claims *claims, const cJSON *made, const cJSON *found,
                           const cJSON *dropped)
{
    const struct json_index *now_made = digests_of(made);
    const struct json_index *now_dropped = digests_of(dropped);
    cJSON *packed = json_list();
    json_each(claim, unpack(claims->tags, claims->owner, true)) {
        const char *digest = json_text(claim, "digest");
        if (json_lookup(now_dropped, digest))
            continue;
        const char *mark = json_text(claim, "mark");
        if (json_lookup(now_made, digest))
            mark = "+";
        json_push_text(packed, text_format("%s%s", mark, digest));
    }
    json_each(name, made)
        if (!claim_held(claims, json_text(name, "")))
            json_push_text(packed, text_format("+%s", digest_of(json_text(name, ""))));
    json_each(name, found)
        if (!claim_held(claims, json_text(name, "")) &&
            !json_lookup(now_made, digest_of(json_text(name, ""))))
            json_push_text(packed, text_format("=%s", digest_of(json_text(name, ""))));
    return packed;
}

cJSON *claims_changed(const struct claims *claims, const cJSON *made, const cJSON *found,
                      const cJSON *dropped)
{
    /* A repacking that was cut short leaves some claims twice. */
    const cJSON *packed = json_distinct(claims_after(claims, made, found, dropped), "");
    if (json_alike(packed, claims_after(claims, NULL, NULL, NULL)))
        return json_copy(claims->tags);

    cJSON *tags = tags_of_others(claims->tags, claims->owner);
    int number = 0;
    json_each(batch, json_batches(packed, CLAIMS_IN_A_TAG))
        json_set_text(tags, text_format(CLAIMS_TAG "%s:%d", claims->owner, number++), json_join(batch, ""));
    return tags;
}

static void remember_write(struct run *run, const struct claims *claims, const cJSON *tags)
{
    cJSON *write =
        json_push(claims_state(run)->written, json_of("key", key_of(claims->group_arn, claims->owner)));
    cJSON *own = json_set(write, "tags", json_object());
    json_each(tag, tags)
        if (is_tag_of(tag, claims->owner))
            json_set(own, tag->string, tag);
}

const struct error *claims_write(struct run *run, struct claims *claims, const cJSON *made,
                                 const cJSON *found, const cJSON *dropped)
{
    if (!*claims->owner)
        return NULL;
    const cJSON *tags = claims_changed(claims, made, found, dropped);
    long counted = tags_counted(tags);
    if (counted > MOST_TAGS)
        return error_new(
            "Target group %s has no room for this resource's claims: it would need %ld tags, and the limit "
            "is %d. One tag holds %d claims. Remove some tags, or list fewer targets.",
            target_group_name(claims->group_arn), counted, MOST_TAGS, CLAIMS_IN_A_TAG);

    if (json_alike(tags, claims->tags))
        return NULL;

    /* After a write that fails, only a read can tell what the tags are. */
    cJSON_DetachItemViaPointer(claims_state(run)->written, last_write(run, claims->group_arn, claims->owner));
    const struct error *error = tags_write(run->aws, claims->group_arn, claims->tags, tags);
    if (error)
        return error;
    remember_write(run, claims, tags);
    *claims = claims_of(claims->group_arn, tags, claims->owner);
    return NULL;
}

/* An owner begins with a digest of its stack's id. */
static const char *stack_digest_of(const char *owner)
{
    return text_field(owner, '-', 0);
}

static bool is_claimed_by_another_stack(const struct claims *claims, const cJSON *names)
{
    const char *own_stack = text_format(CLAIMS_TAG "%s-", stack_digest_of(claims->owner));
    cJSON *foreign_tags = json_object();
    json_each(tag, claims->tags)
        if (!text_starts_with(tag->string, own_stack))
            json_set(foreign_tags, tag->string, tag);
    struct claims foreign = claims_of(claims->group_arn, foreign_tags, claims->owner);
    json_each(name, names)
        if (is_claimed_by_others(&foreign, json_text(name, "")))
            return true;
    return false;
}

/* CloudFormation lists a deleted stack for 90 days. */
static struct reply deleted_stack_digests(struct aws *aws, size_t digits)
{
    const cJSON *input = json_with("StackStatusFilter", json_list_of(json_string("DELETE_COMPLETE")));
    struct reply stacks = aws_list(aws, AWS_CLOUDFORMATION, "ListStacks", input, "StackSummaries");
    cJSON *digests = json_list();
    json_each(stack, stacks.body)
        json_push_text(digests, text_digest(json_text(stack, "StackId"), digits));
    return (struct reply){digests, stacks.error};
}

const struct error *claims_drop_abandoned(struct aws *aws, struct claims *claims, const cJSON *names)
{
    if (!*claims->owner || !is_claimed_by_another_stack(claims, names))
        return NULL;
    struct reply deleted = deleted_stack_digests(aws, strlen(stack_digest_of(claims->owner)));
    /* A claim that cannot be shown to be abandoned stands. */
    if (error_is_lasting(deleted.error))
        return NULL;
    if (deleted.error)
        return deleted.error;

    cJSON *kept = json_object();
    json_each(tag, claims->tags) {
        bool is_abandoned = text_starts_with(tag->string, CLAIMS_TAG) &&
                            json_has(deleted.body, stack_digest_of(tag->string + strlen(CLAIMS_TAG)));
        if (!is_abandoned)
            json_set(kept, tag->string, tag);
    }
    const struct error *error = tags_write(aws, claims->group_arn, claims->tags, kept);
    if (!error)
        *claims = claims_of(claims->group_arn, kept, claims->owner);
    return error;
}
