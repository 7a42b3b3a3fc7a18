/* Reading and building trees. */
#include "json.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "text.h"

cJSON *json_first(const cJSON *container)
{
    return container ? container->child : NULL;
}

static cJSON *child_named(const cJSON *node, const char *name, size_t length)
{
    cJSON *child = json_first(node);
    if (cJSON_IsArray(node)) {
        if (!isdigit((unsigned char)*name))
            return NULL;
        for (long position = strtol(name, NULL, 10); child && position > 0; position--)
            child = child->next;
        return child;
    }
    while (child && !(strncmp(child->string, name, length) == 0 && child->string[length] == '\0'))
        child = child->next;
    return child;
}

cJSON *json_edit(cJSON *node, const char *path)
{
    while (node && *path) {
        size_t length = strcspn(path, ".");
        node = child_named(node, path, length);
        path += length + (path[length] == '.');
    }
    return cJSON_IsNull(node) ? NULL : node;
}

const cJSON *json_get(const cJSON *node, const char *path)
{
    return json_edit((cJSON *)node, path);
}

const cJSON *json_member(const cJSON *object, const char *name)
{
    return cJSON_IsObject(object) ? child_named(object, name, strlen(name)) : NULL;
}

const cJSON *json_member_any_case(const cJSON *object, const char *name)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItem(object, name) : NULL;
}

const char *json_text(const cJSON *node, const char *path)
{
    const char *text = cJSON_GetStringValue(json_get(node, path));
    return text ? text : "";
}

double json_number(const cJSON *node, const char *path)
{
    node = json_get(node, path);
    return node && cJSON_IsNumber(node) ? node->valuedouble : strtod(json_text(node, ""), NULL);
}

long json_int(const cJSON *node, const char *path)
{
    const double largest_exact = 9007199254740992.0;
    double number = json_number(node, path);
    return number >= -largest_exact && number <= largest_exact ? (long)number : 0;
}

bool json_flag(const cJSON *node, const char *path)
{
    return cJSON_IsTrue(json_get(node, path)) || json_is(node, path, "true");
}

bool json_is(const cJSON *node, const char *path, const char *text)
{
    return text_equal(cJSON_GetStringValue(json_get(node, path)), text);
}

long json_count(const cJSON *node, const char *path)
{
    return cJSON_GetArraySize(json_get(node, path));
}

const cJSON *json_find(const cJSON *list, const char *path, const char *text)
{
    json_each(item, list)
        if (json_is(item, path, text))
            return item;
    return NULL;
}

bool json_has(const cJSON *texts, const char *text)
{
    return json_find(texts, "", text) != NULL;
}

bool json_is_empty(const cJSON *node)
{
    if (cJSON_IsArray(node) || cJSON_IsObject(node))
        return !json_first(node);
    return !json_get(node, "") || json_is(node, "", "");
}

cJSON *json_object(void)
{
    return cJSON_CreateObject();
}

cJSON *json_list(void)
{
    return cJSON_CreateArray();
}

cJSON *json_string(const char *text)
{
    return cJSON_CreateString(text);
}

cJSON *json_copy(const cJSON *node)
{
    return cJSON_Duplicate(node, true);
}

static cJSON *attach(cJSON *object, const char *name, cJSON *orphan)
{
    cJSON_DetachItemFromObjectCaseSensitive(object, name);
    cJSON_AddItemToObject(object, name, orphan);
    return orphan;
}

cJSON *json_set(cJSON *object, const char *name, const cJSON *value)
{
    return attach(object, name, json_copy(value));
}

void json_set_text(cJSON *object, const char *name, const char *text)
{
    attach(object, name, text ? json_string(text) : NULL);
}

void json_set_int(cJSON *object, const char *name, long number)
{
    attach(object, name, cJSON_CreateNumber((double)number));
}

void json_set_flag(cJSON *object, const char *name, bool flag)
{
    attach(object, name, cJSON_CreateBool(flag));
}

cJSON *json_push(cJSON *list, const cJSON *item)
{
    cJSON *copy = json_copy(item);
    cJSON_AddItemToArray(list, copy);
    return copy;
}

void json_push_text(cJSON *list, const char *text)
{
    cJSON_AddItemToArray(list, json_string(text));
}

void json_push_all(cJSON *list, const cJSON *items)
{
    json_each(item, items)
        json_push(list, item);
}

cJSON *json_with(const char *name, const cJSON *value)
{
    cJSON *object = json_object();
    json_set(object, name, value);
    return object;
}

cJSON *json_list_of(const cJSON *item)
{
    cJSON *list = json_list();
    json_push(list, item);
    return list;
}

cJSON *json_from_pairs(const char *const *pairs)
{
    cJSON *object = json_object();
    for (; *pairs; pairs += 2)
        json_set_text(object, pairs[0], pairs[1]);
    return object;
}

const char *json_print(const cJSON *node)
{
    return node ? cJSON_PrintUnformatted(node) : "null";
}
