#include "deployment/marker.h"

#include <string.h>

#include "domain/rollout.h"

#define MARKER_START "cfn-bluegreen:1"
#define TEXT_START " | "
enum {
    LONGEST_DESCRIPTION = 256,
    LONGEST_WAS = 90
};

const char *marker_print(struct marker marker, const char *user_description)
{
    const char *was =
        strlen(marker.was) <= LONGEST_WAS ? marker.was : text_format(":%s", text_after_last(marker.was, ':'));
    const char *printed = text_format(
        MARKER_START " owner=%s kind=%s request=%s operation=%s from=%s to=%s was=%s by=%s", marker.owner,
        marker.kind, marker.request, marker.operation, marker.from, marker.to, was, marker.by);
    if (!*user_description)
        return printed;
    return text_shorten(text_format("%s" TEXT_START "%s", printed, user_description), LONGEST_DESCRIPTION);
}

struct marker marker_parse(const char *description)
{
    cJSON *fields = json_object();
    const char *marker =
        text_starts_with(description, MARKER_START " ") ? text_field(description, '|', 0) : "";
    const char *word;
    for (int i = 1; *(word = text_field(marker, ' ', i)); i++)
        json_set_text(fields, text_field(word, '=', 0), text_field(word, '=', 1));
    return (struct marker){
        json_text(fields, "owner"),     json_text(fields, "kind"), json_text(fields, "request"),
        json_text(fields, "operation"), json_text(fields, "from"), json_text(fields, "to"),
        json_text(fields, "was"),       json_text(fields, "by"),
    };
}

struct marker marker_of(const cJSON *rollout)
{
    return marker_parse(rollout_is_rollback(rollout) ? "" : json_text(rollout, "description"));
}
