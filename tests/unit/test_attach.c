#include "bluegreen/attach.h"
#include "services/forward.h"
#include "services/routes.h"
#include "suite.h"

static const struct pair pair = {
    .members = {{"blue", .arn = "blue"}, {"green", .arn = "green"}}, .live = "blue", .idle = "green"};

/* Actions from weights such as {'blue':1}, and back. */
static cJSON *forwarding(const char *weights)
{
    cJSON *entries = json_list();
    json_each(weight, json(weights))
        entries_set_weight(entries, weight->string, json_int(weight, ""));
    return actions_with_entries(json("[{'Type':'forward'}]"), entries);
}

static cJSON *weights_of(const cJSON *actions)
{
    cJSON *weights = json_object();
    json_each(entry, forward_entries(actions))
        json_set_int(weights, json_text(entry, "TargetGroupArn"), json_int(entry, "Weight"));
    return weights;
}

TEST(the_missing_group_joins_at_weight_0_and_only_lost_traffic_moves)
{
    static const struct {
        const char *before;
        bool idle_is_empty;
        const char *after;
    } cases[] = {
        {"{'blue':7}", true, "{'blue':7,'green':0}"},
        {"{'blue':1,'red':3}", true, "{'blue':1,'red':3,'green':0}"},
        {"{'green':1}", true, "{'green':0,'blue':1}"},
        {"{'green':1}", false, "{'green':1,'blue':0}"},
        {"{'blue':0,'green':100}", true, "{'blue':1,'green':0}"},
        {"{'green':1,'red':1}", true, "{'green':1,'red':1,'blue':0}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const cJSON *actions = attached_actions(&pair, forwarding(cases[i].before), cases[i].idle_is_empty);
        assert_json(weights_of(actions), cases[i].after);
        assert_null(attached_actions(&pair, actions, cases[i].idle_is_empty));
    }
}

TEST(actions_with_both_groups_or_with_neither_need_no_change)
{
    assert_null(attached_actions(&pair, forwarding("{'blue':90,'green':10}"), false));
    assert_null(attached_actions(&pair, forwarding("{'red':1}"), true));
    assert_null(attached_actions(&pair, json("[{'Type':'redirect'}]"), true));
}

TEST(members_that_this_code_has_never_heard_of_stay)
{
    const cJSON *actions = attached_actions(
        &pair,
        json("[{'Type':'future','Order':'1'},{'Type':'forward','TargetGroupArn':'blue','New':{'A':'b'}}]"),
        true);
    assert_json(json_get(actions, "0"), "{'Type':'future','Order':'1'}");
    assert_json(json_get(actions, "1.New"), "{'A':'b'}");
}

TEST(an_anchor_forwards_to_the_live_group_from_the_highest_free_priority)
{
    assert_json(weights_of(anchor_actions(&pair)), "{'blue':1,'green':0}");
    assert_int_equal(highest_free_priority(json("[{'Priority':'default'},{'Priority':'49999'}]")), 50000);
    assert_int_equal(highest_free_priority(json("[{'Priority':'49999'},{'Priority':'50000'}]")), 49998);
}
