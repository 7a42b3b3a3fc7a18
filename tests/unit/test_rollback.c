/* The one policy for a rollback that meets an obstacle. */
#include "sample.h"
#include "suite.h"

static cJSON *attributes_as_they_are(struct request *req)
{
    (void)req;
    return json_of("Name", "as it is");
}

static const cJSON *roll_back(step apply)
{
    script_stack.status = "UPDATE_ROLLBACK_IN_PROGRESS";
    sample_type.apply = apply;
    sample_type.if_rollback_gives_up = "The thing stays.";
    sample_type.attributes_as_they_are = attributes_as_they_are;
    return answer_to(sample_event("Update"));
}

static void script_denials(const char *operation, int count)
{
    for (int i = 0; i < count; i++)
        script_json_error(operation, 400, "AccessDeniedException", "No.");
}

static struct progress write_if_possible(struct request *req)
{
    struct progress progress = rollback_may_skip(req, stop_deployment(req), "It was not stopped.");
    if (!is_done(progress))
        return progress;
    return write_once(req);
}

static struct progress write_at_all_costs(struct request *req)
{
    return rollback_must_finish(req, write_once(req));
}

TEST(a_denial_that_passes_costs_a_rollback_nothing)
{
    script_denials("CreateDeployment", 3);
    script_reply("CreateDeployment", 200, "{}");
    assert_json(json_get(roll_back(write_once), "Data"), "{'Name':'new','Warnings':''}");
}

TEST(outside_a_rollback_a_denial_fails_at_once)
{
    script_denials("CreateDeployment", 1);
    sample_type.apply = write_once;
    assert_failure(answer_to(sample_event("Update")), "AccessDeniedException");
    assert_int_equal(script_count("CreateDeployment"), 1);
}

TEST(the_delete_that_takes_a_create_back_outlasts_a_denial_too)
{
    script_denials("StopDeployment", 1);
    script_reply("StopDeployment", 200, "{}");
    script_stack.status = "ROLLBACK_IN_PROGRESS";
    sample_type.remove = stop_deployment;
    assert_success(answer_to(sample_event("Delete")));
}

TEST(a_denial_that_lasts_is_given_up_on_undone_and_warned_of)
{
    script_denials("CreateDeployment", 1);
    sample_type.undo = stop_deployment;
    const cJSON *answer = roll_back(write_once);
    assert_success(answer);
    assert_in_range(seconds_passed(), 10, 14);
    assert_int_equal(script_count("StopDeployment"), 1);
    assert_string_equal(json_text(answer, "PhysicalResourceId"), "thing-1");
    assert_string_equal(json_text(answer, "Data.Name"), "as it is");
    assert_contains(json_text(answer, "Data.Warnings"),
                    "The thing stays. codedeploy:CreateDeployment failed");
}

TEST(a_rollback_that_runs_out_of_time_gives_up)
{
    const cJSON *answer = roll_back(wait_for_ever);
    assert_contains(json_text(answer, "Data.Warnings"),
                    "The thing stays. Time ran out waiting for the kettle.");
}

TEST(each_operation_gets_its_own_time_and_a_skipped_part_does_not_stop_the_rest)
{
    script_denials("StopDeployment", 1);
    script_denials("CreateDeployment", 1);
    script_reply("CreateDeployment", 200, "{}");
    const cJSON *answer = roll_back(write_if_possible);
    assert_string_equal(json_text(answer, "Data.Name"), "new");
    assert_contains(json_text(answer, "Data.Warnings"),
                    "It was not stopped. codedeploy:StopDeployment failed");
}

TEST(a_part_that_must_finish_fails_the_rollback)
{
    script_denials("CreateDeployment", 1);
    assert_failure(roll_back(write_at_all_costs), "AccessDeniedException");
}

TEST(an_outage_is_no_reason_to_give_up)
{
    script_outage("CreateDeployment", HTTP_NOT_SENT);
    assert_failure(roll_back(write_once), "codedeploy:CreateDeployment failed");
}
