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

static const char *print_fields(struct marker marker)
{
    return text_format(
        MARKER_START " owner=%s kind=%s request=%s operation=%s from=%s to=%s was=%s at=%s by=%s",
        marker.owner, marker.kind, marker.request, marker.operation, marker.from, marker.to, marker.was,
        unless_longer(marker.at, LONGEST_AT), unless_longer(marker.by, LONGEST_BY));
}

static const char *revision_of(const char *task_definition)
{
    return text_format(":%s", text_after_last(task_definition, ':'));
}

const char *marker_print(struct marker marker, const char *user_description)
{
    if (strlen(marker.was) > LONGEST_WAS || strlen(print_fields(marker)) > LONGEST_DESCRIPTION)
        marker.was = revision_of(marker.was);
    const char *printed = print_fields(marker);

    /* Only the user's text is ever cut. */
    size_t used = strlen(printed) + strlen(TEXT_START);
    if (used >= LONGEST_DESCRIPTION)
        return printed;
    const char *text = text_shorten(user_description, LONGEST_DESCRIPTION - used);
    if (!*text)
        return printed;
    return text_format("%s" TEXT_START "%s", printed, text);
}

const char *marker_replaced_definition(struct marker marker, const char *of_same_family)
{
    if (*marker.was != ':')
        return marker.was;
    return text_format("%s%s", text_field(of_same_family, ':', 0), marker.was);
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
