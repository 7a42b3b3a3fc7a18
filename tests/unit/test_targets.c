/* Targets as sets, and whose they are. */
#include "resources/registration/group_targets.h"
#include "services/targets.h"
#include "suite.h"

static cJSON *listed(const char *targets)
{
    return targets_listed(json(targets), json("{'TargetType': 'ip', 'Port': '80'}"));
}

static bool is_ready(const char *health, const char *group)
{
    return target_is_ready(json_with("description", json_with("TargetHealth", json(health))), json(group));
}

TEST(a_target_is_its_id_and_port_with_the_groups_port_filled_in)
{
    assert_json(target_names(listed("[{'Id': 'a'}, {'Id': 'a', 'Port': 80}, {'Id': 'a', 'Port': 81}, {}]")),
                "['a:80', 'a:81']");
}

TEST(a_function_has_no_port)
{
    assert_json(targets_listed(json("[{'Id': 'arn:f', 'Port': 80}]"), json("{'TargetType': 'lambda'}")),
                "[{'name': 'arn:f', 'target': {'Id': 'arn:f'}}]");
}

TEST(spellings_of_an_ipv6_address_are_one_target)
{
    assert_json(target_names(listed("[{'Id': '2001:0DB8:0:0::1'}, {'Id': '2001:db8::1'}]")),
                "['2001:db8::1:80']");
}

TEST(sets_compare_by_name_alone)
{
    const cJSON *one = listed("[{'Id': 'a'}, {'Id': 'b'}]");
    const cJSON *other = listed("[{'Id': 'b', 'AvailabilityZone': 'all'}, {'Id': 'c'}]");
    assert_json(target_names(targets_among(one, other)), "['b:80']");
    assert_json(target_names(targets_except(one, other)), "['a:80']");
    assert_json(target_names(targets_except(one, NULL)), "['a:80', 'b:80']");
}

TEST(a_target_that_nothing_checks_is_ready_unless_its_zone_is_not_served)
{
    const char *attached = "{'LoadBalancerArns': ['arn:lb']}";
    assert_true(is_ready("{'State': 'healthy'}", attached));
    assert_true(is_ready("{'State': 'unavailable', 'Reason': 'Target.HealthCheckDisabled'}", attached));
    assert_true(is_ready("{'State': 'unused', 'Reason': 'Target.NotInUse'}", "{'LoadBalancerArns': ''}"));
    assert_false(is_ready("{'State': 'unused', 'Reason': 'Target.NotInUse'}", attached));
    assert_false(is_ready("{'State': 'unused', 'Reason': 'Target.InvalidState'}", "{}"));
    assert_false(is_ready("{'State': 'initial'}", attached));
}

TEST(a_claimant_holds_what_it_lists_or_claims_and_an_anonymous_one_what_it_lists)
{
    struct claims none = claims_of("arn", json_object(), "me");
    const cJSON *tags = claims_changed(&none, json("['made:80']"), json("['found:80']"), NULL);
    struct group_targets group = {json("{'Port': 80}"), "arn",
                                  listed("[{'Id': 'made'}, {'Id': 'found'}, {'Id': 'foreign'}]"),
                                  claims_of("arn", tags, "me")};
    assert_json(target_names(group_targets_claimed(&group, group.registered, CLAIM_MADE)), "['made:80']");
    assert_json(target_names(group_targets_held(&group, json("[{'Id': 'new'}]"))),
                "['new:80', 'made:80', 'found:80']");

    struct group_targets anonymous = group_targets_seen_by(&group, "");
    assert_json(target_names(group_targets_held(&anonymous, json("[{'Id': 'new'}]"))), "['new:80']");
}
