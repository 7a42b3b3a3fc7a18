#include "cli/printable.h"

#include <string.h>

#include "base/encoding.h"
#include "base/secrets.h"
#include "text.h"

static unsigned code_point(const char *bytes, size_t size)
{
    unsigned point = (unsigned char)bytes[0];
    if (size > 1)
        point &= 0x7fU >> size;
    for (size_t i = 1; i < size; i++)
        point = point << 6 | ((unsigned char)bytes[i] & 0x3fU);
    return point;
}

static bool is_control(unsigned point)
{
    static const struct {
        unsigned first, last;
    } ranges[] = {
        {0x00, 0x1f},
        {0x7f, 0x9f},
        /* These break a line, or reverse the direction of what follows. */
        {0x2028, 0x202e},
        {0x2066, 0x2069},
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (point >= ranges[i].first && point <= ranges[i].last)
            return true;
    return false;
}

const char *printable(const char *text)
{
    struct buffer shown = {0};
    const char *next = utf8_repair(secrets_hide(text));
    for (const char *end = next + strlen(next); next < end;) {
        size_t size = utf8_character_size(next, (size_t)(end - next));
        unsigned point = code_point(next, size);
        if (strchr("\t\n\r", *next))
            buffer_add(&shown, " ");
        else if (!is_control(point))
            buffer_add_bytes(&shown, next, size);
        else if (size == 1)
            buffer_add(&shown, text_format("\\x%02x", point));
        else
            buffer_add(&shown, text_format("\\u%04x", point));
        next += size;
    }
    return buffer_text(&shown);
}

cJSON *printable_json(const cJSON *node)
{
    if (cJSON_IsString(node))
        return json_string(printable(json_text(node, "")));
    if (cJSON_IsArray(node)) {
        cJSON *list = json_list();
        json_each(item, node)
            cJSON_AddItemToArray(list, printable_json(item));
        return list;
    }
    if (!cJSON_IsObject(node))
        return json_copy(node);
    cJSON *object = json_object();
    json_each(member, node)
        cJSON_AddItemToObject(object, printable(member->string), printable_json(member));
    return object;
}
