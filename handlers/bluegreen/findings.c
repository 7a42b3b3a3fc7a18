#include "bluegreen/findings.h"

#include "arena_alloc.h"

void findings_add(struct findings *findings, struct finding finding)
{
    struct finding **end = &findings->first;
    while (*end)
        end = &(*end)->next;
    *end = arena_alloc(sizeof finding);
    **end = finding;
    (*end)->next = NULL;
}

bool findings_include(const struct findings *findings, const char *code, const char *resource)
{
    findings_each(finding, findings)
        if (text_equal(finding->code, code) && text_equal(finding->resource, resource))
            return true;
    return false;
}

const char *finding_message(const struct finding *finding)
{
    if (!finding->remedy)
        return text_format("%s.", finding->text);
    return text_format("%s; %s.", finding->text, finding->remedy);
}

const char *findings_summary(const struct findings *findings, enum severity severity)
{
    struct buffer summary = {0};
    findings_each(finding, findings)
        if (finding->severity == severity)
            buffer_add_item(&summary, " ", finding_message(finding));
    return buffer_text(&summary);
}

const struct error *downgrade_denial_to_warning(struct run *run, const struct error *error)
{
    if (!error_has_kind(error, ERROR_DENIED))
        return error;
    run_warn(run, "A check was skipped. %s", error->message);
    return NULL;
}
