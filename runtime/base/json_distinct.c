#include "json.h"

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
