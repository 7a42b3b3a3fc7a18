/* Which group of a pair is live when no task set says so, and how its members are recognised. */
#include "bluegreen/pair.h"
#include "services/routes.h"
#include "suite.h"

#define GROUP_ARN(name_and_id) "arn:aws:elasticloadbalancing:us-east-1:111122223333:targetgroup/" name_and_id
#define BLUE GROUP_ARN("blue/0123456789abcdef")
#define GREEN GROUP_ARN("green/0123456789abcdef")

static const bool neither[] = {false, false};
static const bool first[] = {true, false};
static const bool second[] = {false, true};
static const bool both[] = {true, true};

TEST(the_only_group_with_targets_is_live_wherever_the_traffic_goes)
{
    assert_int_equal(live_member(first, second), 0);
    assert_int_equal(live_member(second, first), 1);
    assert_int_equal(live_member(second, neither), 1);
}

TEST(when_both_or_neither_have_targets_the_only_one_with_traffic_is_live)
{
    assert_int_equal(live_member(neither, second), 1);
    assert_int_equal(live_member(both, first), 0);
    assert_int_equal(live_member(both, second), 1);
}

TEST(failing_that_the_first_is_live)
{
    assert_int_equal(live_member(both, both), 0);
    assert_int_equal(live_member(both, neither), 0);
    assert_int_equal(live_member(neither, both), 0);
}

TEST(an_entry_of_weight_zero_is_not_traffic)
{
    const cJSON *routes =
        json("[{'Actions':[{'Type':'redirect'}]},"
             "{'Actions':[{'Type':'forward','ForwardConfig':{'TargetGroups':["
             "{'TargetGroupArn':'a','Weight':'0'},{'TargetGroupArn':'b','Weight':'5'}]}}]}]");
    assert_false(routes_send_traffic_to(routes, "a"));
    assert_true(routes_send_traffic_to(routes, "b"));
}

TEST(a_member_is_known_by_name_or_by_arn_but_a_namesake_is_not)
{
    const struct pair pair = {.members = {{BLUE}, {"green"}}};
    assert_true(pair_includes(&pair, "blue"));
    assert_true(pair_includes(&pair, GREEN));
    assert_false(pair_includes(&pair, GROUP_ARN("blue/fedcba9876543210")));
    assert_false(pair_includes(&pair, ""));
}
