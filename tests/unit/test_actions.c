/* When a template's actions mean what a listener has, and which weights are written when they do not. */
#include "bluegreen/traffic.h"
#include "resources/listener/actions.h"
#include "services/forward.h"
#include "suite.h"

#define NONE NOT_IN_ACTION

static const struct pair swapped = {.members = {{"blue"}, {"green"}}, .live = "green", .idle = "blue"};

static cJSON *forward(long blue, long green, long other)
{
    cJSON *entries = json_list();
    entries_set_weight(entries, "blue", blue);
    entries_set_weight(entries, "green", green);
    entries_set_weight(entries, "other", other);
    return actions_with_entries(json("[{'Type':'forward'}]"), entries);
}

static void assert_weights(const cJSON *actions, long blue, long green, long other)
{
    assert_int_equal(forward_weight(actions, "blue"), blue);
    assert_int_equal(forward_weight(actions, "green"), green);
    assert_int_equal(forward_weight(actions, "other"), other);
}

static cJSON *written_over(const cJSON *current, const cJSON *wanted, bool allows_zero_weight)
{
    return actions_to_write(&swapped, wanted, split_to_keep(&swapped, current, false, allows_zero_weight));
}

TEST(any_split_of_the_pair_means_the_same)
{
    const cJSON *wanted = forward(1, NONE, NONE);
    assert_true(actions_alike(&swapped, wanted, forward(NONE, 1, NONE)));
    assert_true(actions_alike(&swapped, wanted, forward(90, 10, NONE)));
    assert_false(actions_alike(&swapped, wanted, forward(NONE, NONE, 1)));
    assert_false(actions_alike(&swapped, wanted, forward(1, NONE, 0)));
}

TEST(beside_another_group_the_share_of_the_pair_counts)
{
    assert_true(actions_alike(&swapped, forward(9, NONE, 1), forward(0, 9, 1)));
    assert_false(actions_alike(&swapped, forward(9, NONE, 1), forward(0, 8, 1)));
    assert_weights(written_over(forward(0, 100, NONE), forward(4, 5, 1), true), 0, 9, 1);
    assert_weights(written_over(forward(70, 30, NONE), forward(NONE, 9, 1), true), 9, 0, 1);
}

TEST(the_sequence_of_actions_counts_but_not_its_numbers_or_a_secret)
{
    const cJSON *wanted = json("[{'Type':'authenticate-oidc','AuthenticateOidcConfig':{'ClientSecret':'s'}},"
                               "{'Type':'redirect'}]");
    const char *current = "[{'Type':'redirect','Order':20},"
                          "{'Type':'authenticate-oidc','AuthenticateOidcConfig':{},'Order':10}]";
    assert_true(actions_alike(&swapped, wanted, json(current)));
    cJSON *reversed = json(current);
    json_set_int(json_edit(reversed, "1"), "Order", 30);
    assert_false(actions_alike(&swapped, wanted, reversed));
}

TEST(a_new_action_goes_to_the_live_group)
{
    assert_weights(written_over(NULL, forward(1, NONE, NONE), true), 0, 1, NONE);
    assert_weights(written_over(NULL, forward(1, NONE, NONE), false), NONE, 1, NONE);
    assert_weights(written_over(NULL, forward(NONE, NONE, 1), true), NONE, NONE, 1);
}

TEST(lost_traffic_goes_to_the_live_group)
{
    const cJSON *lost = forward(100, 0, NONE);
    assert_weights(actions_to_write(&swapped, lost, split_to_keep(&swapped, lost, true, true)), 0, 1, NONE);
    assert_weights(actions_sent_to_live(&swapped, lost, true), 0, 1, NONE);
    assert_weights(actions_sent_to_live(&swapped, forward(7, 2, 1), false), NONE, 9, 1);
}

TEST(no_template_moves_traffic_within_the_pair)
{
    for (int round = 0; round < 500; round++) {
        long blue = random_below(4) - 1;
        long green = blue > 0 ? random_below(4) - 1 : 1 + random_below(999);
        const cJSON *wanted = forward(random_below(3), random_below(3) - 1, NONE);
        const cJSON *written = written_over(forward(blue, green, NONE), wanted, true);
        assert_weights(written, blue > 0 ? blue : 0, green > 0 ? green : 0, NONE);
        assert_true(actions_alike(&swapped, wanted, actions_absorb(written)));
    }
}
