/* Stacks outlive releases. If one of these fails, existing stacks would break: change the code, not the test.
 */
#include "sample.h"
#include "suite.h"

#define VERSION_1                                                                                     \
    "{'Version':1,'Hop':1,'Started':1700000000000,'Ends':1700003600000,'Stack':'Forward',"            \
    "'StackUpdated':'2023-11-14T22:13:00Z','StackChecked':1700000850000,'HasWritten':true,'Polls':1," \
    "'UnsureWrites':0,'WaitingFor':'the kettle','Warnings':['Hot.'],'State':{'deployment':'d-1'}}"

#define VERSION_2_WITH(states, stack_members)                                                        \
    "{'Version':2,'Hop':1,'Started':1700000000000,'Ends':1700003600000,'HasWritten':true,'Polls':1," \
    "'UnsureWrites':0,'WaitingFor':'the "                                                            \
    "kettle','Warnings':['Hot.'],'State':{'sample':{'text':'d-1'}," states                           \
    "'stack':{'phase':'Forward','updated':'2023-11-14T22:13:00Z',"                                   \
    "'newest':{'StackStatus':'UPDATE_IN_PROGRESS','LastUpdatedTime':'2023-11-14T22:13:00Z'},"        \
    "'firstRead':1700000000000," stack_members "'checked':1700000850000}}}"
#define VERSION_2 VERSION_2_WITH("'secondLook':{'passBeganEarly':true},", "'knownSince':1700000000000,")

static struct progress tell_owner(struct request *req)
{
    return done_with(req, "thing-1", json_of("Owner", req->owner));
}

static struct progress tell_state(struct request *req)
{
    return done_with(req, "thing-1", json_of("Text", sample_state(req)->text, "Operation", req->operation));
}

static struct progress work_until_the_hand_over(struct request *req)
{
    run_warn(req->run, "Hot.");
    sample_state(req)->text = "d-1";
    assert_null(write_once(req).error);
    script_clock += SECONDS(850);
    return wait_for_ever(req);
}

static cJSON *handed_over(const char *request_type, const char *carried)
{
    cJSON *event = sample_event(request_type);
    json_set(event, "CfnBlueGreen", json(carried));
    return event;
}

TEST(the_owner_tag_value_is_pinned)
{
    sample_type.apply = tell_owner;
    assert_string_equal(json_text(answer_to(sample_event("Create")), "Data.Owner"), SAMPLE_OWNER);

    cJSON *input = terraform_event("create");
    assert_contains(invoke(json_print(input)).response, quoted("'Owner':'94dc3ea57721-4b5e57f6eb2f'"));
    json_set(input, "Owner", NULL);
    assert_contains(invoke(json_print(input)).response, quoted("'Owner':''"));
}

TEST(the_ids_of_failed_creates_are_pinned)
{
    script_json_error("CreateDeployment", 400, "Nope", "No.");
    sample_type.apply = write_once;
    cJSON *event = sample_event("Create");
    assert_string_equal(json_text(answer_to(event), "PhysicalResourceId"),
                        "cfn-bluegreen:failed:" SAMPLE_OWNER);
    json_set(event, "ResourceProperties", NULL);
    assert_string_equal(json_text(answer_to(event), "PhysicalResourceId"),
                        "cfn-bluegreen:refused:" SAMPLE_OWNER);
}

TEST(a_create_refused_after_a_hand_over_may_have_written)
{
    cJSON *event = handed_over("Create", VERSION_1);
    json_set(event, "ResourceProperties", NULL);
    assert_string_equal(json_text(answer_to(event), "PhysicalResourceId"),
                        "cfn-bluegreen:failed:" SAMPLE_OWNER);
}

TEST(the_hand_over_is_written_as_version_2)
{
    sample_type.apply = work_until_the_hand_over;
    invoke(json_print(sample_event("Create")));
    assert_string_equal(script_call("Invoke", 0)->body, json_print(handed_over("Create", VERSION_2)));
}

TEST(a_hand_over_of_version_2_is_read)
{
    sample_type.apply = tell_state;
    assert_json(json_get(answer_to(handed_over("Create", VERSION_2)), "Data"),
                "{'Text':'d-1','Operation':'2023-11-14T22:13:00Z','Warnings':'Hot.'}");
    assert_int_equal(script_count("DescribeStacks"), 0);
}

TEST(a_hand_over_of_version_2_without_its_optional_members_is_read)
{
    sample_type.apply = tell_state;
    assert_json(json_get(answer_to(handed_over("Create", VERSION_2_WITH("", ""))), "Data"),
                "{'Text':'d-1','Operation':'2023-11-14T22:13:00Z','Warnings':'Hot.'}");
    assert_int_equal(script_count("DescribeStacks"), 0);
}

/* What each real type kept in its State is covered by tests/compatibility/. */
TEST(a_hand_over_of_version_1_is_read)
{
    sample_type.apply = tell_state;
    assert_json(json_get(answer_to(handed_over("Create", VERSION_1)), "Data"),
                "{'Text':'','Operation':'2023-11-14T22:13:00Z','Warnings':'Hot.'}");
    assert_int_equal(script_count("DescribeStacks"), 0);
}

TEST(a_hand_over_of_version_1_in_the_middle_of_undoing_is_read)
{
    cJSON *event = handed_over("Update", VERSION_1);
    json_set_text(json_edit(event, "CfnBlueGreen"), "Failure", "It broke.");
    sample_type.undo = stop_deployment;
    assert_failure(answer_to(event), "It broke.");
    assert_int_equal(script_count("StopDeployment"), 1);
}

TEST(a_hand_over_from_a_later_release_is_refused_by_name)
{
    assert_failure(answer_to(handed_over("Update", "{'Version':3}")), "hand-over format (3)");
}
