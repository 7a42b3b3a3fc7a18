/* Working on whole lists: picking, batching, indexing and comparing. */
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "json.h"
#include "text.h"

cJSON *json_edit_list(cJSON *object, const char *name)
{
    cJSON *list = json_edit(object, name);
    return list ? list : json_set(object, name, json_list());
}

cJSON *json_pluck(const cJSON *list, const char *path)
{
    cJSON *values = json_list();
    json_each(item, list)
        json_push(values, json_get(item, path));
    return values;
}

cJSON *json_batches(const cJSON *list, long size)
{
    cJSON *batches = json_list();
    cJSON *batch = NULL;
    long position = 0;
    json_each(item, list) {
        if (position++ % size == 0)
            batch = json_push(batches, json_list());
        json_push(batch, item);
    }
    return batches;
}

const char *json_join(const cJSON *texts, const char *separator)
{
    struct buffer joined = {0};
    json_each(item, texts)
        buffer_add_item(&joined, separator, json_text(item, ""));
    return buffer_text(&joined);
}

struct entry {
    const char *key;
    const cJSON *item;
};

struct json_index {
    size_t count;
    struct entry entries[];
};

static int by_key(const void *one, const void *other)
{
    return strcmp(((const struct entry *)one)->key, ((const struct entry *)other)->key);
}

static struct json_index *index_with_room_for(const cJSON *list)
{
    return arena_alloc(sizeof(struct json_index) + (size_t)json_count(list, "") * sizeof(struct entry));
}

const struct json_index *json_index(const cJSON *list, const char *path)
{
    struct json_index *index = index_with_room_for(list);
    json_each(item, list)
        index->entries[index->count++] = (struct entry){json_text(item, path), item};
    qsort(index->entries, index->count, sizeof(struct entry), by_key);
    return index;
}

const cJSON *json_lookup(const struct json_index *index, const char *text)
{
    const struct entry *found =
        bsearch(&(struct entry){.key = text}, index->entries, index->count, sizeof(struct entry), by_key);
    return found ? found->item : NULL;
}

cJSON *json_distinct(const cJSON *list, const char *path)
{
    cJSON *marks = json_list();
    json_each(item, list)
        json_push(marks, json_of("text", json_text(item, path)));
    const struct json_index *index = json_index(marks, "text");

    /* A look-up ends at the same mark for all equal items. */
    cJSON *distinct = json_list();
    json_each(item, list) {
        cJSON *mark = (cJSON *)json_lookup(index, json_text(item, path));
        if (!json_flag(mark, "seen"))
            json_push(distinct, item);
        json_set_flag(mark, "seen", true);
    }
    return distinct;
}

const char *json_fingerprint(const cJSON *node)
{
    bool is_object = cJSON_IsObject(node);
    if (!is_object && !cJSON_IsArray(node))
        return json_print(node);

    struct json_index *parts = index_with_room_for(node);
    json_each(item, node) {
        const char *part = json_fingerprint(item);
        if (is_object)
            part = text_format("%s:%s", json_print(json_string(item->string)), part);
        parts->entries[parts->count++].key = part;
    }
    qsort(parts->entries, parts->count, sizeof(struct entry), by_key);

    struct buffer joined = {0};
    for (size_t i = 0; i < parts->count; i++)
        buffer_add_item(&joined, ",", parts->entries[i].key);
    return text_format(is_object ? "{%s}" : "[%s]", buffer_text(&joined));
}

bool json_alike(const cJSON *one, const cJSON *other)
{
    return text_equal(json_fingerprint(one), json_fingerprint(other));
}
