/*
 * cJSON without its traps. Look-ups are case-sensitive and accept NULL; whatever is attached to a tree is
 * copied first; all nodes live in the arena. A path is member names and list positions joined by dots
 * ("services.0.status"); the empty path is the node itself.
 */
#pragma once

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stddef.h>

/* Reading. What is absent reads as NULL, "", 0 or false. Numbers and booleans may be text, as in XML. */
const cJSON *json_get(const cJSON *node, const char *path);
const char *json_text(const cJSON *node, const char *path);
long json_int(const cJSON *node, const char *path);
double json_number(const cJSON *node, const char *path);
bool json_flag(const cJSON *node, const char *path);
bool json_is(const cJSON *node, const char *path, const char *text);
long json_count(const cJSON *node, const char *path);
/* For names that may hold a dot. */
const cJSON *json_member(const cJSON *object, const char *name);
const cJSON *json_member_any_case(const cJSON *object, const char *name);
/* The first item whose text at the path is the given one. */
const cJSON *json_find(const cJSON *list, const char *path, const char *text);
bool json_has(const cJSON *texts, const char *text);
/* Absent, null, "", [] or {}. */
bool json_is_empty(const cJSON *node);

/* Anything but a list or an object has no items, which suits XML's empty lists. */
cJSON *json_first(const cJSON *container);
#define json_each(item, container) \
    for (const cJSON *item = json_first(container); (item) != NULL; (item) = (item)->next)
#define json_each_editable(item, container) \
    for (cJSON *item = json_first(container); (item) != NULL; (item) = (item)->next)

/* Building. Setting a member to NULL removes it. Both json_set and json_push return the attached copy. */
cJSON *json_object(void);
cJSON *json_list(void);
cJSON *json_string(const char *text);
cJSON *json_copy(const cJSON *node);
cJSON *json_edit(cJSON *node, const char *path);
/* The member of that name, which is made an empty list if it is absent. */
cJSON *json_edit_list(cJSON *object, const char *name);
cJSON *json_set(cJSON *object, const char *name, const cJSON *value);
void json_set_text(cJSON *object, const char *name, const char *text);
void json_set_int(cJSON *object, const char *name, long number);
void json_set_flag(cJSON *object, const char *name, bool flag);
cJSON *json_push(cJSON *list, const cJSON *item);
void json_push_text(cJSON *list, const char *text);
void json_push_all(cJSON *list, const cJSON *items);
/* {name: value} and [item]. */
cJSON *json_with(const char *name, const cJSON *value);
cJSON *json_list_of(const cJSON *item);
/* An object of text members: json_of("name", "value", "other", "value"). */
#define json_of(...) json_from_pairs((const char *const[]){__VA_ARGS__, NULL})
cJSON *json_from_pairs(const char *const *pairs);

/* Lists. */
cJSON *json_pluck(const cJSON *list, const char *path);
/* The first of the items that have the same text at the path. */
cJSON *json_distinct(const cJSON *list, const char *path);
cJSON *json_batches(const cJSON *list, long size);
const char *json_join(const cJSON *texts, const char *separator);

/* A list sorted by the text at a path, for look-ups that stay quick when the list is long. */
struct json_index;
const struct json_index *json_index(const cJSON *list, const char *path);
const cJSON *json_lookup(const struct json_index *index, const char *text);

/* Text and back. json_parse returns NULL for anything that is not sound JSON. */
const char *json_print(const cJSON *node);
cJSON *json_parse(const char *text);
/* The same text for any two values that differ only in the order of their members and list items. */
const char *json_fingerprint(const cJSON *node);
bool json_alike(const cJSON *one, const cJSON *other);
