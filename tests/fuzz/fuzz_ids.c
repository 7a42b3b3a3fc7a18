/* The input is a byte that chooses the type, a line with an id, an ARN or a marker, then AWS's replies. */
#include "base/encoding.h"
#include "bluegreen/marker.h"
#include "example_event.h"
#include "fuzzed_aws.h"
#include "services/arn.h"
#include "target.h"

enum {
    LONGEST_PRINTED_ID = 1024
};

static void check_physical_id(const struct resource_type *type, const char *request_type, const char *id,
                              const char *replies)
{
    const char *payload = json_print(example_event(type, request_type, id));
    const cJSON *answer = serve_fuzzed(payload, strlen(payload), replies);
    /* Any other id would make CloudFormation take this for a replacement. */
    bool must_keep = text_equal(request_type, "Delete") || json_is(answer, "Status", "FAILED");
    if (answer && must_keep && *id && strlen(json_print(json_string(id))) <= LONGEST_PRINTED_ID)
        require(json_is(answer, "PhysicalResourceId", id));
}

static void check_arn(const char *text)
{
    require(text_contains(text, arn_resource(text)) && text_contains(text, target_group_name(text)));
    require(!is_listener_arn(text) || !is_rule_arn(text));
    if (is_listener_arn(text))
        require(text_starts_with(text, listener_of(text)));
    if (is_rule_arn(text))
        require(text_equal(load_balancer_of(listener_of(text)), load_balancer_of(text)));
}

static void check_marker(const char *text)
{
    require(!*marker_parse(text).owner || text_starts_with(text, "cfn-bluegreen:1 "));

    /* Whatever the user's description says, it cannot change the marker in front of it. */
    struct marker ours = {"0123456789ab-0123456789ab", MARKER_RELEASE, "r", "p", "f", "t", "web:7", "", ""};
    const char *description = marker_print(ours, text);
    require(strlen(description) <= 256 && is_utf8(description));
    require(text_equal(marker_print(marker_parse(description), ""), marker_print(ours, "")));
}

void fuzz(const char *input, size_t length)
{
    if (length == 0)
        return;
    const char *text = utf8_repair(text_field(input + 1, '\n', 0));
    check_arn(text);
    check_marker(text);
    check_physical_id(type_chosen_by(*input), "Update", text, strchrnul(input + 1, '\n'));
    check_physical_id(type_chosen_by(*input), "Delete", text, strchrnul(input + 1, '\n'));
}
