/* Reading a forward action, and turning a described list of actions into one that AWS takes. */
#include "services/forward.h"
#include "suite.h"

#define BLUE_AND_GREEN "[{'TargetGroupArn':'blue','Weight':1},{'TargetGroupArn':'green','Weight':0}]"
#define LONE_BLUE "[{'TargetGroupArn':'blue','Weight':1}]"

static cJSON *entries_of(const char *members)
{
    return forward_entries(json(text_format("[{'Type':'forward',%s}]", members)));
}

TEST(a_lone_group_has_weight_one_however_it_is_spelled)
{
    assert_json(entries_of("'TargetGroupArn':'blue'"), LONE_BLUE);
    assert_json(entries_of("'ForwardConfig':{'TargetGroups':[{'TargetGroupArn':'blue'}]}"), LONE_BLUE);
    assert_json(entries_of("'TargetGroupArn':'blue','ForwardConfig':{'TargetGroups':" LONE_BLUE "}"),
                LONE_BLUE);
    assert_json(entries_of("'TargetGroupArn':'blue','ForwardConfig':{'TargetGroups':''}"), LONE_BLUE);
}

TEST(weight_zero_is_not_the_same_as_absent)
{
    const cJSON *actions = json("[{'Type':'forward','ForwardConfig':{'TargetGroups':" BLUE_AND_GREEN "}}]");
    assert_int_equal(forward_weight(actions, "green"), 0);
    assert_int_equal(forward_weight(actions, "other"), NOT_IN_ACTION);
    assert_int_equal(forward_weight(json("[{'Type':'redirect'}]"), "green"), NOT_IN_ACTION);
    assert_int_equal(forward_weight(NULL, "green"), NOT_IN_ACTION);
}

TEST(an_entry_is_added_changed_or_removed)
{
    cJSON *entries = json(LONE_BLUE);
    entries_set_weight(entries, "green", 5);
    entries_set_weight(entries, "green", 0);
    assert_json(entries, BLUE_AND_GREEN);
    entries_set_weight(entries, "green", NOT_IN_ACTION);
    entries_set_weight(entries, "other", NOT_IN_ACTION);
    assert_json(entries, LONE_BLUE);
}

TEST(what_aws_describes_but_would_refuse_is_left_out)
{
    const cJSON *described =
        json("[{'Type':'forward','TargetGroupArn':'blue','RedirectConfig':'','ForwardConfig':"
             "{'TargetGroupStickinessConfig':{'Enabled':'false','DurationSeconds':'0'}}}]");
    assert_json(actions_with_weight(described, "green", 0),
                "[{'Type':'forward','ForwardConfig':{'TargetGroupStickinessConfig':{'Enabled':'false'},"
                "'TargetGroups':" BLUE_AND_GREEN "}}]");
}

TEST(order_stickiness_and_unknown_members_stay)
{
    const cJSON *written = actions_with_weight(
        json("[{'Type':'novel','Order':'1','NovelConfig':{'A':['b']}},"
             "{'Type':'forward','Order':'2','TargetGroupArn':'blue','ForwardConfig':"
             "{'TargetGroupStickinessConfig':{'Enabled':'true','DurationSeconds':'60'}}}]"),
        "green", 0);
    assert_json(json_get(written, "0"), "{'Type':'novel','Order':'1','NovelConfig':{'A':['b']}}");
    assert_int_equal(json_int(written, "1.Order"), 2);
    assert_true(forward_has_group_stickiness(written));
    assert_int_equal(json_int(written, "1.ForwardConfig.TargetGroupStickinessConfig.DurationSeconds"), 60);
}

TEST(a_secret_is_either_given_or_kept)
{
    const cJSON *written = actions_with_entries(
        json("[{'AuthenticateOidcConfig':{'ClientId':'a'}},"
             "{'AuthenticateOidcConfig':{'ClientSecret':'s','UseExistingClientSecret':true}}]"),
        json_list());
    assert_json(written, "[{'AuthenticateOidcConfig':{'ClientId':'a','UseExistingClientSecret':true}},"
                         "{'AuthenticateOidcConfig':{'ClientSecret':'s'}}]");
}

TEST(weights_past_the_limit_keep_their_proportions_and_no_group_loses_its_traffic)
{
    assert_json(entries_scaled_to_fit(json("[{'Weight':1998},{'Weight':500},{'Weight':1},{'Weight':0}]")),
                "[{'Weight':999},{'Weight':250},{'Weight':1},{'Weight':0}]");
    assert_json(entries_scaled_to_fit(json(BLUE_AND_GREEN)), BLUE_AND_GREEN);
}

TEST(a_lone_group_has_no_weight_on_a_network_load_balancer)
{
    const cJSON *lone = json("[{'Type':'forward','ForwardConfig':{'TargetGroups':" LONE_BLUE "}}]");
    assert_json(actions_for_load_balancer(lone, "listener/net/a"),
                "[{'Type':'forward','TargetGroupArn':'blue'}]");
    assert_true(json_alike(actions_for_load_balancer(lone, "listener/app/a"), lone));
    const cJSON *both = actions_with_weight(lone, "green", 0);
    assert_true(json_alike(actions_for_load_balancer(both, "listener/net/a"), both));
}
