#include "cfn/verdict.h"

#include "base/encoding.h"
#include "base/secrets.h"

#define FAILED_ID "cfn-bluegreen:failed:"
#define REFUSED_ID "cfn-bluegreen:refused:"

struct verdict verdict_failed(const struct event *event, const char *reason, bool may_have_written)
{
    const char *id = event->type == REQUEST_CREATE ? "" : event->physical_id;
    return (struct verdict){
        .kind = VERDICT_FAILED,
        .id = text_or(id, text_format("%s%s", may_have_written ? FAILED_ID : REFUSED_ID, event->owner)),
        .reason = utf8_repair(secrets_hide(reason)),
    };
}

struct verdict verdict_refused(const struct event *event, const char *reason)
{
    return verdict_failed(event, reason, json_get(event->json, HAND_OVER_MEMBER) != NULL);
}

bool id_says_nothing_was_written(const char *id)
{
    return text_starts_with(id, REFUSED_ID);
}

const char *verdict_print(struct verdict verdict)
{
    cJSON *json = json_of("id", verdict.id, "reason", verdict.reason);
    json_set_int(json, "kind", verdict.kind);
    json_set(json, "data", verdict.data);
    json_set(json, "warnings", verdict.warnings);
    return utf8_repair(json_print(json));
}

struct verdict verdict_parse(const struct event *event, const char *text)
{
    const cJSON *json = json_parse(text);
    if (!json)
        return verdict_failed(event, "The provider's worker sent a garbled result.", true);
    return (struct verdict){(enum verdict_kind)json_int(json, "kind"), json_text(json, "id"),
                            json_text(json, "reason"), json_get(json, "data"), json_get(json, "warnings")};
}
