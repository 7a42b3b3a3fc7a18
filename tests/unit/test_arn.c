#include "services/arn.h"
#include "suite.h"

#define ELB "arn:aws-cn:elasticloadbalancing:cn-north-1:111122223333:"
#define BLUE ELB "targetgroup/blue/0a"
#define LISTENER ELB "listener/app/front/1b/2c"
#define RULE ELB "listener-rule/app/front/1b/2c/3d"

TEST(a_target_group_has_one_name_however_it_is_given)
{
    for (const char *const *reference = TEXTS("blue", "targetgroup/blue/0a", BLUE); *reference; reference++) {
        assert_string_equal(target_group_name(*reference), "blue");
        assert_true(same_target_group(*reference, BLUE));
        assert_false(same_target_group(*reference, "green"));
    }
}

TEST(a_target_group_that_was_made_again_under_its_name_is_another)
{
    assert_false(same_target_group(BLUE, ELB "targetgroup/blue/ff"));
    assert_false(same_target_group("", ""));
}

TEST(an_arn_tells_its_ancestors)
{
    assert_string_equal(listener_of(RULE), LISTENER);
    assert_string_equal(listener_of(LISTENER), LISTENER);
    assert_string_equal(load_balancer_of(RULE), ELB "loadbalancer/app/front/1b");
    assert_string_equal(arn_resource(BLUE), "targetgroup/blue/0a");
}

TEST(an_arn_tells_its_kind)
{
    assert_true(is_listener_arn(LISTENER));
    assert_true(is_rule_arn(RULE));
    for (const char *const *text =
             TEXTS("", "listener/app/front/1b/2c", ELB "listener/app/front/1b", RULE "/4e", BLUE);
         *text; text++)
        assert_false(is_listener_arn(*text) || is_rule_arn(*text));
    assert_true(is_on_network_load_balancer(ELB "listener/net/front/1b/2c"));
    assert_false(is_on_network_load_balancer(ELB "listener/app/net/1b/2c"));
}
