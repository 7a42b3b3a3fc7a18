/* Steps: hand-overs, undoing, cancels, uncertain writes and late duplicates. */
#include "sample.h"
#include "suite.h"

static struct progress report_request(struct request *req)
{
    return done_with(req, "thing-1",
                     json_of("Rollback", req->is_rollback ? "yes" : "no", "Operation", req->operation, "Old",
                             json_text(req->old_properties, "Name")));
}

static struct progress write_then_wait(struct request *req)
{
    if (*sample_state(req)->text)
        return wait_for_ever(req);
    sample_state(req)->text = "written";
    return look_again_unless(write_once(req).error);
}

static struct progress fail_at_once(struct request *req)
{
    run_warn(req->run, "It is raining.");
    return failed(error_new("It broke."));
}

static struct progress finish_without_an_id(struct request *req)
{
    (void)req;
    return done();
}

TEST(a_success_has_the_id_the_attributes_and_warnings)
{
    assert_json(answer_to(sample_event("Create")),
                "{'Status':'SUCCESS','PhysicalResourceId':'thing-1','StackId':'" SAMPLE_STACK "',"
                "'RequestId':'request-1','LogicalResourceId':'Thing','Data':{'Name':'new','Warnings':''}}");
}

TEST(an_update_keeps_its_id_unless_it_returns_another)
{
    sample_type.apply = fail_at_once;
    assert_json(json_get(answer_to(sample_event("Update")), "PhysicalResourceId"), "'thing-1'");
    sample_type.apply = finish_without_an_id;
    assert_json(json_get(answer_to(sample_event("Update")), "PhysicalResourceId"), "'thing-1'");
}

TEST(invalid_properties_fail_before_any_call)
{
    cJSON *event = sample_event("Create");
    json_set(event, "ResourceProperties", NULL);
    assert_failure(answer_to(event), "Name is required");
    assert_int_equal(script_count("DescribeStacks"), 0);
}

TEST(a_rollback_is_read_off_the_stack_and_forgives_its_old_properties)
{
    sample_type.apply = report_request;
    script_stack = (struct scripted_stack){"UPDATE_ROLLBACK_IN_PROGRESS", "noon"};
    cJSON *event = sample_event("Update");
    json_set(event, "OldResourceProperties", json("{'Name':'old','Bogus':1}"));
    json_set(json_edit(event, "OldResourceProperties"), "Deep",
             json(text_format("%s%s", repeated("[", 40), repeated("]", 40))));
    assert_json(json_get(answer_to(event), "Data"),
                "{'Rollback':'yes','Operation':'noon','Old':'old','Warnings':''}");
}

TEST(a_stack_that_may_not_be_read_is_a_warning)
{
    script_xml_error("DescribeStacks", 403, "AccessDenied");
    sample_type.apply = write_once;
    assert_contains(json_text(answer_to(sample_event("Update")), "Data.Warnings"), "cannot be recognised");
    assert_int_equal(script_count("DescribeStacks"), 3);
}

TEST(a_request_whose_first_step_never_ran_undoes_nothing)
{
    script_outage("DescribeStacks", HTTP_NOT_SENT);
    sample_type.undo = stop_deployment;
    assert_failure(answer_to(sample_event("Update")), "cloudformation:DescribeStacks failed");
    assert_int_equal(script_count("StopDeployment"), 0);
}

TEST(a_failure_is_undone_and_told_first)
{
    script_json_error("StopDeployment", 400, "Nope", "No.");
    sample_type.apply = fail_at_once;
    sample_type.undo = stop_deployment;
    assert_string_equal(outcome_of(answer_to(sample_event("Update"))),
                        "FAILED It broke. Cleaning up did not finish: codedeploy:StopDeployment failed: "
                        "Nope: No. (request id aws-request-1) Warning: It is raining.");
}

static struct progress undo_slowly(struct request *req)
{
    if (seconds_waited(req) < 1000)
        return again("the rollback");
    req->run->failure = error_explain(req->run->failure, "Rolled back.");
    return done();
}

TEST(undoing_goes_on_across_a_hand_over)
{
    sample_type.apply = fail_at_once;
    sample_type.undo = undo_slowly;
    assert_string_equal(outcome_of(answer_to(sample_event("Update"))),
                        "FAILED Rolled back. It broke. Warning: It is raining.");
    assert_int_equal(script_count("Invoke"), 1);
}

TEST(a_hand_over_that_gets_nowhere_leaves_time_to_undo)
{
    script_silence("Invoke");
    sample_type.apply = write_then_wait;
    sample_type.undo = stop_deployment;
    assert_failure(answer_to(sample_event("Update")), "The wait for the kettle could not go on");
    assert_int_equal(script_count("StopDeployment"), 1);
}

static struct progress keep_a_broken_character(struct request *req)
{
    sample_state(req)->text = "\xe2\x82";
    return seconds_passed() < 1000 ? wait_for_ever(req) : succeed_at_once(req);
}

TEST(a_broken_character_in_the_state_does_not_spoil_a_hand_over)
{
    sample_type.apply = keep_a_broken_character;
    assert_success(answer_to(sample_event("Create")));
}

static struct scripted_stack stack_after_a_minute;

static struct progress wait_while_the_stack_moves_on(struct request *req)
{
    if (seconds_passed() >= 60)
        script_stack = stack_after_a_minute;
    return write_then_wait(req);
}

TEST(a_cancel_is_noticed_within_30_seconds_and_undone)
{
    const struct scripted_stack cancelled[] = {
        {"UPDATE_ROLLBACK_IN_PROGRESS", script_stack.updated},
        {"UPDATE_FAILED", script_stack.updated},
        {"DELETE_IN_PROGRESS", script_stack.updated},
        {"UPDATE_IN_PROGRESS", "2023-11-14T22:14:10Z"},
    };
    sample_type.apply = wait_while_the_stack_moves_on;
    sample_type.undo = stop_deployment;
    for (size_t i = 0; i < COUNT_OF(cancelled); i++) {
        script_reset();
        stack_after_a_minute = cancelled[i];
        assert_failure(answer_to(sample_event("Update")), "cancelled");
        assert_in_range(seconds_passed(), 60, 95);
        assert_int_equal(script_count("StopDeployment"), 1);
    }
}

static struct progress wait_then_write(struct request *req)
{
    script_stack.status = "UPDATE_ROLLBACK_IN_PROGRESS";
    return seconds_passed() < 2 ? wait_for_ever(req) : write_once(req);
}

TEST(a_write_after_a_wait_checks_the_stack_first)
{
    sample_type.apply = wait_then_write;
    assert_failure(answer_to(sample_event("Update")), "cancelled");
    assert_int_equal(script_count("CreateDeployment"), 0);
}

TEST(a_rollback_is_not_cancelled_by_its_own_stack)
{
    script_stack.status = "UPDATE_ROLLBACK_IN_PROGRESS";
    sample_type.apply = wait_then_write;
    assert_success(answer_to(sample_event("Update")));
}

TEST(a_late_duplicate_neither_writes_nor_undoes)
{
    script_stack.status = "UPDATE_COMPLETE";
    sample_type.undo = stop_deployment;
    assert_success(answer_to(sample_event("Update")));
    sample_type.apply = write_once;
    assert_failure(answer_to(sample_event("Update")), "cancelled");
    sample_type.apply = wait_for_ever;
    assert_failure(answer_to(sample_event("Update")), "cancelled");
    assert_int_equal(script_count("CreateDeployment") + script_count("StopDeployment"), 0);
}

TEST(uncertain_writes_are_not_tried_for_ever)
{
    script_outage("CreateDeployment", HTTP_BROKEN);
    sample_type.apply = write_once;
    const cJSON *answer = answer_to(sample_event("Create"));
    assert_failure(answer, "the network is down");
    assert_contains(json_text(answer, "PhysicalResourceId"), ":failed:");
    assert_int_equal(script_count("CreateDeployment"), 9);
}

static struct progress poll_deployment(struct request *req)
{
    struct reply reply = codedeploy(req->aws, "GetDeployment", json_object());
    if (reply.error)
        return failed(reply.error);
    return json_flag(reply.body, "over") ? succeed_at_once(req) : wait_for_ever(req);
}

/* Each call makes nine attempts, which take between 23 and 46 seconds. */
static void script_a_poll_then_an_outage(int failed_calls)
{
    sample_type.apply = poll_deployment;
    script_reply("GetDeployment", 200, "{}");
    for (int attempt = 0; attempt < 9 * failed_calls; attempt++)
        script_reply("GetDeployment", 503, "");
}

TEST(a_wait_sits_out_each_outage_of_a_few_minutes)
{
    script_a_poll_then_an_outage(6);
    script_a_poll_then_an_outage(6);
    script_reply("GetDeployment", 200, "{'over':true}");
    assert_success(answer_to(sample_event("Update")));
}

TEST(a_longer_outage_fails_with_its_cause_even_across_hand_overs)
{
    function_timeout = MINUTES(5);
    script_a_poll_then_an_outage(1);
    assert_failure(answer_to(sample_event("Update")), "codedeploy:GetDeployment failed: HTTP 503");
    assert_int_equal(script_count("Invoke"), 1);
    assert_in_range(seconds_passed(), 300, 450);
}

TEST(throttling_is_sat_out_before_any_wait_whatever_its_code)
{
    static const struct {
        long status;
        const char *code;
    } refusals[] = {
        {400, "ThrottlingException"},    {400, "TooManyRequestsException"}, {400, "RequestLimitExceeded"},
        {400, "LimitExceededException"}, {400, "PriorRequestNotComplete"},  {500, "ResourceContention"},
        {429, "AnyCodeAtAll"},
    };
    sample_type.apply = poll_deployment;
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        script_reset();
        for (int attempt = 0; attempt < 20; attempt++)
            script_json_error("GetDeployment", refusals[i].status, refusals[i].code, "Slow down.");
        script_reply("GetDeployment", 200, "{'over':true}");
        assert_success(answer_to(sample_event("Create")));
    }
}

TEST(an_outage_is_not_sat_out_past_the_deadline)
{
    for (int poll = 0; poll < 20; poll++)
        script_reply("GetDeployment", 200, "{}");
    script_a_poll_then_an_outage(1);
    cJSON *event = sample_event("Update");
    json_set_text(event, "ServiceTimeout", "120");
    assert_failure(answer_to(event), "waiting for the kettle. codedeploy:GetDeployment failed");
    assert_in_range(seconds_passed(), 60, 120);
}

static struct progress always_look_again(struct request *req)
{
    (void)req;
    return look_again();
}

TEST(a_step_that_never_settles_is_slowed_and_timed_out)
{
    sample_type.apply = always_look_again;
    assert_failure(answer_to(sample_event("Create")), "waiting for AWS to show a change");
}

TEST(the_delete_of_a_create_that_wrote_nothing_cannot_fail)
{
    sample_type.remove = fail_at_once;
    cJSON *event = sample_event("Delete");
    assert_failure(answer_to(event), "It broke.");
    json_set_text(event, "PhysicalResourceId", "cfn-bluegreen:refused:" SAMPLE_OWNER);
    assert_success(answer_to(event));
}

static struct progress clear_remains(struct request *req)
{
    if (!request_may_clear_remains(req) || script_count("StopDeployment") > 0)
        return done();
    return stop_deployment(req);
}

TEST(remains_are_left_when_they_may_be_a_later_creates)
{
    sample_type.remove = clear_remains;
    script_stack.status = "ROLLBACK_IN_PROGRESS";
    assert_success(answer_to(sample_event("Delete")));
    assert_int_equal(script_count("StopDeployment"), 1);

    script_reset();
    script_stack.status = "UPDATE_COMPLETE_CLEANUP_IN_PROGRESS";
    assert_success(answer_to(sample_event("Delete")));
    script_xml_error("DescribeStacks", 400, "Throttling");
    assert_success(answer_to(sample_event("Delete")));
    assert_int_equal(script_count("StopDeployment"), 0);
}

TEST(terraform_gets_the_attributes_or_a_function_error)
{
    assert_json(json_parse(invoke(json_print(terraform_event("create"))).response),
                "{'Name':'new','Warnings':''}");
    assert_string_equal(invoke(json_print(terraform_event("delete"))).response, "{}");
    assert_contains(invoke(json_print(terraform_event(NULL))).error, "lifecycle_scope");
    sample_type.serves_terraform = false;
    assert_contains(invoke(json_print(terraform_event("create"))).error, "only from CloudFormation");
    assert_int_equal(script_count("PUT") + script_count("DescribeStacks"), 0);
}

TEST(terraform_can_correct_an_input_that_was_refused)
{
    cJSON *event = terraform_event("update");
    json_set(json_edit(event, "tf"), "prev_input", json_of("Owner", "\xff"));
    assert_null(invoke(json_print(event)).error);
}
