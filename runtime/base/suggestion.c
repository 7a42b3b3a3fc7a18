#include "suggestion.h"

#include <string.h>

#include "text.h"

const char *suggest_nearest(const char *given, const cJSON *names)
{
    const char *nearest = NULL;
    /* A name that needs more edits than this is another name, and offering it would only mislead. */
    size_t shortest = 2 + strlen(given) / 3;
    json_each(name, names) {
        size_t distance = text_distance(given, json_text(name, ""));
        /* "Cluster" is nearer to "ClusterName" than counting edits would say. */
        if (strlen(given) > 3 && strcasestr(json_text(name, ""), given))
            distance = (distance + 7) / 8;
        else if (strlen(json_text(name, "")) > 3 && strcasestr(given, json_text(name, "")))
            distance = (distance + 3) / 4;
        if (distance < shortest) {
            shortest = distance;
            nearest = json_text(name, "");
        }
    }
    if (!nearest)
        return "";
    return text_format(". Did you mean %s?", nearest);
}
