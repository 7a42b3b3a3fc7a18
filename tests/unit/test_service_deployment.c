/* Which revision one of ECS's own deployments leaves the production traffic with. */
#include "services/service_deployment.h"
#include "suite.h"

static const cJSON *deployment(const char *status, const char *stage)
{
    cJSON *made =
        json_copy(json("{'sourceServiceRevisions':[{'arn':'old'}],'targetServiceRevision':{'arn':'new'}}"));
    json_set_text(made, "status", status);
    json_set_text(made, "lifecycleStage", stage);
    return made;
}

static const char *serving(const char *status, const char *stage)
{
    return service_deployment_serving_revision(deployment(status, stage));
}

TEST(the_source_serves_until_all_traffic_has_moved)
{
    assert_string_equal(serving("PENDING", NULL), "old");
    assert_string_equal(serving("IN_PROGRESS", "PRODUCTION_TRAFFIC_SHIFT"), "old");
    assert_string_equal(serving("IN_PROGRESS", "POST_PRODUCTION_TRAFFIC_SHIFT"), "new");
    assert_string_equal(serving("IN_PROGRESS", "CLEAN_UP"), "new");
    assert_string_equal(serving("SUCCESSFUL", NULL), "new");
}

TEST(a_stage_that_is_unknown_or_may_yet_fail_is_not_bake_time)
{
    assert_false(service_deployment_is_baking(deployment("IN_PROGRESS", "PRE_PRODUCTION_TRAFFIC_SHIFT")));
    assert_false(service_deployment_is_baking(deployment("IN_PROGRESS", "POST_PRODUCTION_TRAFFIC_SHIFT")));
    assert_true(service_deployment_is_baking(deployment("IN_PROGRESS", "BAKE_TIME")));
}

TEST(a_rollback_ends_the_bake_time_whatever_the_stage_says)
{
    assert_false(service_deployment_is_baking(deployment("ROLLBACK_REQUESTED", "BAKE_TIME")));
    assert_string_equal(serving("ROLLBACK_IN_PROGRESS", "BAKE_TIME"), "old");
}

TEST(nothing_is_certain_after_a_stop_or_a_failed_rollback_or_with_two_sources)
{
    assert_string_equal(serving("STOPPED", "BAKE_TIME"), "");
    assert_string_equal(serving("ROLLBACK_FAILED", NULL), "");
    const cJSON *two = json("{'status':'IN_PROGRESS','sourceServiceRevisions':[{'arn':'a'},{'arn':'b'}]}");
    assert_string_equal(service_deployment_serving_revision(two), "");
    assert_string_equal(service_deployment_serving_revision(NULL), "");
}
