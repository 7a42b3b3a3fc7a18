#include "resources/common/stack_tags.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

enum {
    HASH_DIGITS = 5,
    /* Ownership's three, the record, and the mark on a service that has been replaced. */
    TAGS_KEPT_FREE = 5,
};

static const char *hash_of(const char *key, const char *value)
{
    return text_digest(text_format("%s=%s", key, value), HASH_DIGITS);
}

static bool is_reserved(const char *key)
{
    return text_starts_with(key, OUR_TAG("")) || strncasecmp(key, "aws:", strlen("aws:")) == 0;
}

static bool is_recorded(const char *record, const char *hash)
{
    for (size_t at = 0; at < strlen(record); at += HASH_DIGITS)
        if (text_starts_with(record + at, hash))
            return true;
    return false;
}

void stack_tags_remove(const struct request *req, cJSON *tags)
{
    if (!req->stack_tags)
        return;
    const cJSON *before = json_copy(tags);
    const char *record = json_text(before, STACK_TAGS_RECORD);
    json_each(tag, before)
        if (!is_reserved(tag->string) && is_recorded(record, hash_of(tag->string, json_text(tag, ""))))
            json_set(tags, tag->string, NULL);
    json_set(tags, STACK_TAGS_RECORD, NULL);
}

/*
 * AWS takes the letters of every script, but no symbols. Without Unicode's tables, only the letters of the
 * common scripts are known to be letters. UTF-8 sorts as its characters do.
 */
static bool starts_with_letter(const char *text)
{
    static const struct {
        const char *first, *last;
    } letters[] = {
        {"À", "Ö"}, {"Ø", "ö"},   {"ø", "ʯ"},   {"Ά", "Ά"},   {"Έ", "Ί"},           {"Ό", "Ό"},
        {"Ύ", "Ρ"}, {"Σ", "ώ"},   {"Ѐ", "ҁ"},   {"Ҋ", "ԯ"},  {"\u05d0", "\u05ea"}, {"\u0620", "\u064a"},
        {"Ḁ", "ỿ"}, {"ぁ", "ゖ"}, {"ァ", "ヺ"}, {"ー", "ヾ"}, {"一", "龥"},         {"가", "힣"},
    };
    for (size_t i = 0; i < COUNT_OF(letters); i++) {
        size_t size = strlen(letters[i].first);
        if (strncmp(text, letters[i].first, size) >= 0 && strncmp(text, letters[i].last, size) <= 0)
            return true;
    }
    return false;
}

/* A stack's tags may hold characters that a load balancer or ECS refuses. */
static bool has_only_allowed_characters(const char *text)
{
    for (; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        bool continues_a_character = (byte & 0xC0) == 0x80;
        if (continues_a_character || isalnum(byte) || strchr(" _.:/=+-@", byte))
            continue;
        if (!starts_with_letter(text))
            return false;
    }
    return true;
}

static long count_unreserved(const cJSON *tags)
{
    long count = 0;
    json_each(tag, tags)
        if (!is_reserved(tag->string))
            count++;
    return count;
}

static bool has_room_for(const cJSON *tags, const char *key)
{
    return count_unreserved(tags) + !json_member(tags, key) <= MOST_TAGS - TAGS_KEPT_FREE;
}

static void warn_of_left_out(const struct request *req, const cJSON *keys, const char *why)
{
    if (!json_is_empty(keys))
        run_warn(req->run, "Some of the stack's tags were left out, because %s: %s.", why,
                 json_join(keys, ", "));
}

void stack_tags_add(const struct request *req, cJSON *tags)
{
    struct buffer record = {0};
    cJSON *not_allowed = json_list();
    cJSON *without_room = json_list();
    json_each(tag, req->stack_tags) {
        const char *key = json_text(tag, "Key");
        const char *value = json_text(tag, "Value");
        if (json_find(json_get(req->properties, "Tags"), "Key", key))
            continue;
        if (is_reserved(key) || !has_only_allowed_characters(text_format("%s%s", key, value))) {
            json_push_text(not_allowed, key);
        } else if (!has_room_for(tags, key)) {
            json_push_text(without_room, key);
        } else {
            json_set_text(tags, key, value);
            buffer_add(&record, hash_of(key, value));
        }
    }
    if (record.length > 0)
        json_set_text(tags, STACK_TAGS_RECORD, buffer_text(&record));
    warn_of_left_out(req, not_allowed, "their prefix is reserved, or AWS may refuse one of their characters");
    warn_of_left_out(req, without_room, "the resource has no room for more");
}
