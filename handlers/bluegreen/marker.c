#include "bluegreen/marker.h"

#include <string.h>

#include "services/deployment.h"

#define MARKER_START "cfn-bluegreen:1"
#define TEXT_START " | "
enum {
    LONGEST_DESCRIPTION = 256,
    LONGEST_WAS = 70,
    LONGEST_AT = 32,
    LONGEST_BY = 16
};

static const char *unless_longer(const char *text, size_t limit)
{
    if (strlen(text) > limit)
        return "";
    return text;
}

const char *marker_print(struct marker marker, const char *user_description)
{
    const char *was = marker.was;
    if (strlen(was) > LONGEST_WAS)
        was = text_format(":%s", text_after_last(was, ':'));
    const char *printed =
        text_format(MARKER_START " owner=%s kind=%s request=%s operation=%s from=%s to=%s was=%s at=%s by=%s",
                    marker.owner, marker.kind, marker.request, marker.operation, marker.from, marker.to, was,
                    unless_longer(marker.at, LONGEST_AT), unless_longer(marker.by, LONGEST_BY));
    if (!*user_description)
        return printed;
    return text_shorten(text_format("%s" TEXT_START "%s", printed, user_description), LONGEST_DESCRIPTION);
}

struct marker marker_parse(const char *description)
{
    cJSON *fields = json_object();
    const char *marker = "";
    if (text_starts_with(description, MARKER_START " "))
        marker = text_field(description, '|', 0);
    const char *word;
    for (int i = 1; *(word = text_field(marker, ' ', i)); i++)
        json_set_text(fields, text_field(word, '=', 0), text_field(word, '=', 1));
    return (struct marker){
        .owner = json_text(fields, "owner"),
        .kind = json_text(fields, "kind"),
        .request = json_text(fields, "request"),
        .operation = json_text(fields, "operation"),
        .from = json_text(fields, "from"),
        .to = json_text(fields, "to"),
        .was = json_text(fields, "was"),
        .at = json_text(fields, "at"),
        .by = json_text(fields, "by"),
    };
}

struct marker marker_of(const cJSON *deployment)
{
    if (deployment_is_rollback(deployment))
        return marker_parse("");
    return marker_parse(json_text(deployment, "description"));
}

bool is_marked_by(const cJSON *deployment, const char *owner)
{
    return text_equal(marker_of(deployment).owner, owner);
}

bool marker_goes(struct marker marker, const char *from, const char *to)
{
    return text_equal(marker.from, from) && text_equal(marker.to, to);
}

bool markers_of_same_change(struct marker one, struct marker other)
{
    if (!text_equal(one.owner, other.owner) || !text_equal(one.kind, other.kind))
        return false;
    return marker_goes(one, other.from, other.to);
}

bool markers_of_same_request(struct marker one, struct marker other)
{
    if (!text_equal(one.request, other.request) || !text_equal(one.operation, other.operation))
        return false;
    return markers_of_same_change(one, other);
}
