#include "deployment/diagnosis.h"
#include "deployment/release.h"
#include "domain/marker.h"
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
    const cJSON *live = json("{'TaskDefinition':'web:9','PlatformVersion':'1.3.0'}");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(release_needs_deploying(json(cases[i].new), json(cases[i].old), live),
                         cases[i].deploys);
}

TEST(an_appspec_is_read_back_in_any_letter_case_and_only_as_json)
{
    const cJSON *release =
        json("{'TaskDefinition':'web:2','ContainerName':'web','ContainerPort':80,'PlatformVersion':'1.4.0'}");
    cJSON *read = release_in_appspec(
        appspec_of(release, "arn:aws:ecs:us-east-1:1:task-definition/web:2", json("{'AfterInstall':'f'}")));
    assert_json(json_get(read, "Hooks"), "{'AfterInstall':'f'}");
    assert_true(json_alike(release_of(read), release));

    read = release_in_appspec(quoted("{'resources':[{'x':{'properties':{'taskDefinition':'web:3'}}}]}"));
    assert_string_equal(json_text(read, "TaskDefinition"), "web:3");
    assert_null(release_in_appspec("version: 0.0\nResources: []"));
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
