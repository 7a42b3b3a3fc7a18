#include "aws/query.h"

#include "base/encoding.h"
#include "text.h"

static void add_value(struct buffer *form, const char *key, const cJSON *value);

static void add_pair(struct buffer *form, const char *key, const char *value)
{
    buffer_add_item(form, "&", percent_encode(key, ""));
    buffer_add(form, "=");
    buffer_add(form, percent_encode(value, ""));
}

static void add_items(struct buffer *form, const char *key, const cJSON *list)
{
    const char *infix = text_equal(list->string, "entry") ? "" : ".member";
    int position = 0;
    json_each(item, list)
        add_value(form, text_format("%s%s.%d", key, infix, ++position), item);
    if (position == 0 && *infix)
        add_pair(form, key, "");
}

static void add_value(struct buffer *form, const char *key, const cJSON *value)
{
    if (cJSON_IsArray(value))
        add_items(form, key, value);
    else if (cJSON_IsObject(value))
        json_each(member, value)
            add_value(form, text_format("%s.%s", key, member->string), member);
    else if (!cJSON_IsNull(value))
        add_pair(form, key, cJSON_IsString(value) ? json_text(value, "") : json_print(value));
}

const char *query_encode(const char *action, const char *version, const cJSON *input)
{
    struct buffer form = {0};
    add_pair(&form, "Action", action);
    add_pair(&form, "Version", version);
    json_each(member, input)
        add_value(&form, member->string, member);
    return buffer_text(&form);
}
