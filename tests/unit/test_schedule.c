/* Every request ends in time, with time to undo, whatever the two timeouts are. */
#include "cfn/schedule.h"
#include "sample.h"
#include "suite.h"

static cJSON *event_with_timeout(long seconds)
{
    cJSON *event = sample_event("Create");
    json_set_text(json_edit(event, "ResourceProperties"), "ServiceTimeout", text_format("%ld", seconds));
    return event;
}

static struct progress wait_ten_seconds(struct request *req)
{
    return seconds_waited(req) < 10 ? wait_for_ever(req) : write_once(req);
}

static struct progress wait_on_a_silent_aws(struct request *req)
{
    const struct error *error = seconds_waited(req) ? ecs(req->aws, "ListTasks", NULL).error : NULL;
    return error ? failed(error) : wait_for_ever(req);
}

TEST(polling_starts_at_a_fifth_of_a_second_and_backs_off_to_four)
{
    assert_int_equal(poll_pause(0), 200);
    assert_int_equal(poll_pause(1), 300);
    assert_int_equal(poll_pause(8), 4000);
    assert_int_equal(poll_pause(34), 4000);
    assert_int_equal(poll_pause(INT64_MAX), 12000);
}

TEST(timeouts_of_20_seconds_leave_room_for_work)
{
    sample_type.apply = wait_ten_seconds;
    sample_type.undo = stop_deployment;
    function_timeout = SECONDS(20);
    assert_success(answer_to(event_with_timeout(20)));
}

TEST(a_function_timeout_of_20_seconds_waits_as_long_as_the_chain_allows_and_says_so)
{
    sample_type.apply = wait_for_ever;
    function_timeout = SECONDS(20);
    assert_failure(answer_to(sample_event("Create")),
                   "the kettle. A longer timeout on the provider function");
    assert_in_range(script_count("Invoke"), 10, MOST_INVOCATIONS - 1);
    assert_in_range(seconds_passed(), 120, 280);
}

static void check_ends_in_time(step apply, long function_seconds, long service_seconds)
{
    script_reset();
    script_silence("ListTasks");
    sample_type.apply = apply;
    sample_type.undo = stop_deployment;
    function_timeout = SECONDS(function_seconds);
    const char *outcome = outcome_of(answer_to(event_with_timeout(service_seconds)));
    if (!text_starts_with(outcome, "FAILED") || seconds_passed() >= service_seconds ||
        script_count("StopDeployment") != 1 || script_count("Invoke") >= MOST_INVOCATIONS)
        fail_msg("timeouts %ld and %ld, after %ld s: %s", function_seconds, service_seconds, seconds_passed(),
                 outcome);
}

TEST(any_two_timeouts_end_in_an_undo_and_a_timely_answer)
{
    static const long seconds[] = {20, 21, 30, 60, 300, 899, 900, 901, 930, 3600};
    for (size_t function = 0; seconds[function] <= 900; function++)
        for (size_t service = 0; service < COUNT_OF(seconds); service++) {
            check_ends_in_time(wait_for_ever, seconds[function], seconds[service]);
            check_ends_in_time(wait_on_a_silent_aws, seconds[function], seconds[service]);
        }
    for (int round = 0; round < 100; round++)
        check_ends_in_time(wait_on_a_silent_aws, 20 + random_below(100), 20 + random_below(200));
}

TEST(a_timeout_under_a_call_still_says_what_was_waited_for)
{
    script_silence("ListTasks");
    sample_type.apply = wait_on_a_silent_aws;
    assert_failure(answer_to(event_with_timeout(20)), "waiting for the kettle. ecs:ListTasks failed");
}

TEST(time_spent_in_lambdas_queue_counts)
{
    cJSON *event = event_with_timeout(600);
    json_set_text(event, "ResponseURL", SAMPLE_URL "&X-Amz-Date=20231114T221320Z");
    script_clock += MINUTES(5);
    sample_type.apply = wait_for_ever;
    assert_failure(answer_to(event), "Timed out");
    assert_in_range(seconds_passed(), 500, 599);
}

TEST(a_hand_over_that_is_delayed_past_the_end_still_answers)
{
    sample_type.apply = wait_for_ever;
    invoke(json_print(sample_event("Create")));
    script_clock += MINUTES(60);
    assert_failure(answer_to_payload(script_call("Invoke", 0)->body), "waiting for the kettle");
}

static struct progress wait_two_minutes_at_most(struct request *req)
{
    run_limit_minutes(req->run, 2);
    assert_in_range(run_seconds_left(req->run), 0, 120);
    return wait_for_ever(req);
}

TEST(a_step_can_bring_its_deadline_forward)
{
    sample_type.apply = wait_two_minutes_at_most;
    assert_string_equal(outcome_of(answer_to(sample_event("Create"))),
                        "FAILED Timed out after 2 minutes, waiting for the kettle.");
    assert_int_equal(seconds_passed(), 120);
}

TEST(a_delete_keeps_no_time_back_for_undoing)
{
    sample_type.remove = wait_for_ever;
    sample_type.undo = stop_deployment;
    assert_failure(answer_to(sample_event("Delete")), "Timed out");
    assert_in_range(seconds_passed(), 3540, 3599);
    assert_int_equal(script_count("StopDeployment"), 0);
}

TEST(terraforms_work_fits_one_invocation)
{
    sample_type.apply = wait_for_ever;
    assert_contains(invoke(json_print(terraform_event("create"))).error, "Timed out");
    assert_int_equal(script_count("Invoke"), 0);
}
