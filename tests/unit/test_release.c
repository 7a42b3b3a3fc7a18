#include "bluegreen/deploy/diagnosis.h"
#include "resources/deployment/request_spec.h"
#include "suite.h"

static const char stored_marker[] = "cfn-bluegreen:1 owner=aaaa-bbbb kind=release request=11 operation=22 "
                                    "from=33 to=44 was=web:7 at=80:web by=d-ABC | Ship it";

TEST(a_marker_keeps_its_stored_form)
{
    struct marker marker = {"aaaa-bbbb", MARKER_RELEASE, "11", "22", "33", "44", "web:7", "80:web", "d-ABC"};
    assert_string_equal(marker_print(marker, "Ship it"), stored_marker);
    assert_string_equal(marker_print(marker_parse(stored_marker), "Ship it"), stored_marker);
}

TEST(a_users_description_cannot_change_a_marker_or_push_it_out)
{
    struct marker marker = marker_parse(stored_marker);
    marker.was = text_format("%s:12", repeated("f", 255));
    const char *description = marker_print(marker, repeated(" owner=evil | \xc3\xa9", 40));
    assert_in_range(strlen(description), 250, 256);
    assert_string_equal(marker_parse(description).owner, "aaaa-bbbb");
    assert_string_equal(marker_parse(description).was, ":12");
    assert_string_equal(marker_parse("release owner=aaaa-bbbb").owner, "");
}

TEST(no_length_of_the_names_or_of_the_description_cuts_a_field)
{
    struct marker marker = {
        "0123456789ab-0123456789ab", MARKER_RELEASE, "01234567", "01234567", "0123456789ab", "0123456789ab",
        .by = "d-ABCDEFGHI"};
    for (long family = 50; family < 80; family++)
        for (long container = 20; container < 35; container++) {
            marker.was = text_format("%s:123", repeated("f", family));
            marker.at = text_format("8080:%s", repeated("c", container));
            const char *description = marker_print(marker, "Ship it, and say at some length why");
            assert_in_range(strlen(description), 1, 256);
            assert_string_equal(marker_parse(description).by, "d-ABCDEFGHI");
            assert_string_equal(marker_replaced_definition(marker_parse(description), marker.was),
                                marker.was);
        }
}

TEST(a_release_hash_keeps_its_stored_form_and_ignores_what_is_not_the_release)
{
    const char *hash = release_hash(json("{'TaskDefinition':'web:1','ContainerPort':80,'WaitFor':'None'}"));
    assert_string_equal(hash, "bf63c5da701c");
    assert_string_equal(hash, release_hash(json("{'ContainerPort':80,'TaskDefinition':'web:1'}")));
}

TEST(an_update_deploys_only_a_changed_release_that_is_not_live)
{
    static const struct {
        const char *old, *new;
        bool deploys;
    } cases[] = {
        {"{'TaskDefinition':'web:1'}", "{'TaskDefinition':'web:2'}", true},
        {"{'TaskDefinition':'web:1'}", "{'TaskDefinition':'web:1'}", false},
        {"{'TaskDefinition':'web:1'}", "{'TaskDefinition':'web:9'}", false},
        {"{'TaskDefinition':'web:9'}", "{'TaskDefinition':'web:9','ForceToken':'a'}", true},
        {"{'TaskDefinition':'web:9'}", "{'TaskDefinition':'web:9','PlatformVersion':'LATEST'}", false},
        {"{'TaskDefinition':'web:9','PlatformVersion':'1.3.0'}",
         "{'TaskDefinition':'web:9','PlatformVersion':'LATEST'}", true},
    };
    const cJSON *service = json("{'taskDefinition':'web:9','platformVersion':'1.3.0'}");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct request req = {REQUEST_UPDATE,
                              .owner = "s-a",
                              .request_id = "r",
                              .operation = "p",
                              .properties = json(cases[i].new),
                              .old_properties = json(cases[i].old)};
        struct deploy_spec spec =
            spec_of_request((struct release_request){&req, req.properties, req.old_properties});
        bool deploys = spec.when == DEPLOY_ALWAYS ||
                       (spec.when == DEPLOY_IF_DIFFERENT && spec_would_change(&spec, service));
        assert_int_equal(deploys, cases[i].deploys);
    }
}

TEST(an_appspec_is_read_back_in_any_letter_case_and_only_as_json)
{
    struct release release = {
        "web:2", "web",
        80,      json("{'Subnets':['a'],'SecurityGroups':['g'],'AssignPublicIp':'ENABLED'}"),
        "1.4.0", json("[{'CapacityProvider':'FARGATE','Base':1,'Weight':2}]")};
    struct appspec read;
    assert_true(appspec_parse(appspec_print((struct appspec){release, json("{'AfterInstall':'f'}")},
                                            "arn:aws:ecs:us-east-1:1:task-definition/web:2"),
                              &read));
    assert_json(read.hooks, "{'AfterInstall':'f'}");
    assert_false(release_differs(release, read.release));
    assert_false(release_differs(read.release, release));

    assert_true(
        appspec_parse(quoted("{'resources':[{'x':{'properties':{'taskDefinition':'web:3'}}}]}"), &read));
    assert_string_equal(read.release.task_definition, "web:3");
    assert_false(appspec_parse("version: 0.0\nResources: []", &read));
}

TEST(only_the_new_task_sets_unplanned_stops_count_as_failures)
{
    const cJSON *tasks =
        json("[{'startedBy':'new','stopCode':'EssentialContainerExited'},"
             " {'startedBy':'old','stopCode':'EssentialContainerExited'},"
             " {'startedBy':'new','stopCode':'SpotInterruption'},"
             " {'startedBy':'new','stoppedReason':'Scaling activity initiated by (deployment x)'}]");
    assert_int_equal(json_count(failed_tasks(tasks, "new"), ""), 1);
}

TEST(an_image_that_cannot_be_pulled_is_named)
{
    const cJSON *task = json("{'taskDefinitionArn':'x/web:2','stoppedReason':'Task failed to start',"
                             "'containers':[{'name':'web','reason':'CannotPullContainerError: not found'}]}");
    assert_string_equal(
        failed_task_summary(task),
        "A task of web:2 stopped: container web: CannotPullContainerError: not found; Task failed to start.");
}
