/* The input is a byte that chooses the type, a line that an invocation handed over, then AWS's replies. */
#include "cfn/event.h"
#include "example_event.h"
#include "fuzzed_aws.h"
#include "target.h"

static void resume(const struct resource_type *type, const char *request_type, const cJSON *carried,
                   const char *replies)
{
    cJSON *event = example_event(type, request_type, "web1");
    json_set(event, HAND_OVER_MEMBER, carried);
    const char *payload = json_print(event);
    const cJSON *answer = serve_fuzzed(payload, strlen(payload), replies);

    if (json_is(answer, "Status", "FAILED") && !text_equal(request_type, "Create"))
        require(json_is(answer, "PhysicalResourceId", "web1"));
    /* The earlier invocation may have written, and the Delete that follows has to know. */
    if (json_flag(carried, "HasWritten"))
        require(!text_starts_with(json_text(answer, "PhysicalResourceId"), "cfn-bluegreen:refused:"));
}

void fuzz(const char *input, size_t length)
{
    const cJSON *carried = length > 0 ? json_parse(text_field(input + 1, '\n', 0)) : NULL;
    for (const char *const *name = TEXTS("Create", "Update", "Delete"); carried && *name; name++)
        resume(type_chosen_by(*input), *name, carried, strchrnul(input + 1, '\n'));
}
