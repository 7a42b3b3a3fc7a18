/* The response to CloudFormation: its size and its delivery. */
#include "cfn/answer.h"
#include "sample.h"
#include "suite.h"

static struct event event_of(const cJSON *event)
{
    const char *payload = json_print(event);
    return event_read(payload, strlen(payload));
}

/* Parsing proves that it is sound JSON in UTF-8. */
static const cJSON *sound(const char *body)
{
    assert_non_null(body);
    assert_in_range(strlen(body), 1, 4096);
    assert_non_null(json_parse(body));
    return json_parse(body);
}

static void assert_cut_from(const char *whole, const char *shown, const char *body)
{
    if (text_equal(whole, shown))
        return;
    assert_true(text_starts_with(whole, text_slice(shown, strlen(shown) - strlen("..."))));
    assert_string_equal(shown + strlen(shown) - strlen("..."), "...");
    assert_in_range(strlen(body), 4090, 4096);
}

TEST(a_reason_is_cut_no_more_than_it_has_to_be)
{
    struct event event = event_of(sample_event("Create"));
    for (int round = 0; round < 150; round++) {
        const char *reason = text_format("Why: %s", random_text(6000));
        const char *body = answer_body(&event, verdict_failed(&event, reason, true));
        assert_cut_from(text_escape_controls(reason), json_text(sound(body), "Reason"), body);
    }
}

TEST(warnings_give_way_to_the_other_attributes)
{
    struct event event = event_of(sample_event("Create"));
    for (int round = 0; round < 150; round++) {
        const cJSON *data = json_of("Value", random_text(700), "Warnings", random_text(5000));
        const char *body = answer_body(&event, (struct verdict){VERDICT_SUCCESS, "id", .data = data});
        assert_string_equal(json_text(sound(body), "Data.Value"), json_text(data, "Value"));
        assert_cut_from(json_text(data, "Warnings"), json_text(sound(body), "Data.Warnings"), body);
    }
}

TEST(attributes_that_cannot_fit_fail_the_request)
{
    struct event event = event_of(sample_event("Update"));
    struct verdict verdict = {VERDICT_SUCCESS, "id", .data = json_of("Value", repeated("x", 4000))};
    const cJSON *answer = sound(answer_body(&event, verdict));
    assert_failure(answer, "4,096 bytes");
    assert_string_equal(json_text(answer, "PhysicalResourceId"), "thing-1");
}

TEST(the_longest_id_is_repeated_exactly)
{
    cJSON *event = sample_event("Delete");
    json_set_text(event, "PhysicalResourceId", repeated("\"", 1024));
    assert_string_equal(json_text(answer_to(event), "PhysicalResourceId"), repeated("\"", 1024));
}

TEST(oversized_fields_still_leave_room_for_a_reason)
{
    cJSON *event = sample_event("Replace");
    for (const char *const *name = TEXTS("PhysicalResourceId", "StackId", "RequestId", "LogicalResourceId");
         *name; name++)
        json_set_text(event, *name, repeated("\x01", 5000));
    assert_failure(sound(invoke(json_print(event)).response), "RequestType must be");
}

TEST(a_garbled_verdict_does_not_change_the_id)
{
    struct event event = event_of(sample_event("Update"));
    struct verdict verdict = verdict_parse(&event, "{");
    assert_int_equal(verdict.kind, VERDICT_FAILED);
    assert_string_equal(verdict.id, "thing-1");
}

TEST(the_put_goes_to_the_url_as_given_with_no_headers)
{
    answer_to(sample_event("Create"));
    assert_string_equal(script_call("PUT", 0)->url, SAMPLE_URL);
    assert_string_equal(script_call("PUT", 0)->headers, "null");
}

TEST(a_refused_put_is_not_repeated)
{
    script_reply("PUT", 403, "");
    assert_contains(
        message_of(answer_deliver(&scripted_platform, SAMPLE_URL, "{}", script_clock + MINUTES(1))),
        "HTTP 403");
    assert_int_equal(script_count("PUT"), 1);
}

TEST(a_silent_connection_leaves_time_for_another)
{
    script_silence("PUT");
    script_reply("PUT", 200, "");
    assert_null(answer_deliver(&scripted_platform, SAMPLE_URL, "{}", script_clock + SECONDS(2)));
    assert_true(seconds_passed() < 2);
}
