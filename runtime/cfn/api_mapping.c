/* Validated properties as an API's request. */
#include <ctype.h>

#include "schema.h"

static const char *api_name(const struct property *row, enum api_style style)
{
    if (row->api_name)
        return row->api_name;
    if (style == API_QUERY)
        return row->name;
    return text_format("%c%s", tolower((unsigned char)row->name[0]), row->name + 1);
}

static const cJSON *map_one(const struct property *row, const cJSON *value, enum api_style style)
{
    if (row->type == PROPERTY_OBJECT)
        return schema_to_api(row->members, value, style);
    if (row->type != PROPERTY_MAP || style != API_QUERY)
        return value;

    cJSON *entries = json_list();
    json_each(entry, value)
        json_push(entries, json_of("key", entry->string, "value", json_text(entry, "")));
    return json_with("entry", entries);
}

cJSON *schema_to_api(const struct property *table, const cJSON *properties, enum api_style style)
{
    cJSON *request = json_object();
    for (const struct property *row = table; row->name; row++) {
        const cJSON *value = json_get(properties, row->name);
        if (!value || row->flags & LOCAL)
            continue;
        if (!(row->flags & LIST)) {
            json_set(request, api_name(row, style), map_one(row, value, style));
            continue;
        }
        cJSON *list = json_set(request, api_name(row, style), json_list());
        json_each(item, value)
            json_push(list, map_one(row, item, style));
    }
    return request;
}
