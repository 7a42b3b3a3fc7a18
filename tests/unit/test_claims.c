#include "resources/common/claims.h"
#include "suite.h"

static cJSON *after(const char *owner, const cJSON *tags, const cJSON *made, const cJSON *found,
                    const cJSON *dropped)
{
    struct claims claims = claims_of("arn", tags, owner);
    return claims_changed(&claims, made, found, dropped);
}

static cJSON *names_up_to(int count)
{
    cJSON *names = json_list();
    for (int i = 0; i < count; i++)
        json_push_text(names, text_format("target %d", i));
    return names;
}

/* Stacks outlive releases. If this fails, change the code and not the test. */
TEST(the_tags_are_pinned)
{
    assert_json(after("s-a", json("{}"), json("['one']"), json("['one','two']"), NULL),
                "{'cfn-bluegreen:claims:s-a:0':'+dpLDrT=P8TM_n'}");
}

TEST(a_claim_can_go_from_found_to_made_but_not_back)
{
    const cJSON *tags = after("s-a", json("{}"), json("['one']"), json("['two','three']"), NULL);
    struct claims claims =
        claims_of("arn", after("s-a", tags, json("['two']"), json("['one']"), NULL), "s-a");
    assert_int_equal(claim_held(&claims, "one"), CLAIM_MADE);
    assert_int_equal(claim_held(&claims, "two"), CLAIM_MADE);
    assert_int_equal(claim_held(&claims, "three"), CLAIM_FOUND);
    assert_int_equal(claim_held(&claims, "four"), CLAIM_NONE);
}

TEST(a_claimant_sees_the_claims_of_others_and_touches_only_its_own)
{
    const cJSON *theirs = after("s-ab", json("{'team':'web'}"), json("['one']"), NULL, NULL);
    const cJSON *both = after("s-a", theirs, json("['two']"), json("['one']"), NULL);
    struct claims claims = claims_of("arn", both, "s-a");
    assert_true(is_claimed_by_others(&claims, "one"));
    assert_false(is_claimed_by_others(&claims, "two"));
    assert_true(json_alike(after("s-a", both, NULL, NULL, json("['one','two']")), theirs));
}

TEST(a_tag_holds_36_claims_and_tags_that_empty_go)
{
    const cJSON *tags = after("s-a", json("{}"), names_up_to(100), NULL, NULL);
    assert_int_equal(json_count(tags, ""), 3);
    assert_int_equal(strlen(json_text(tags, "cfn-bluegreen:claims:s-a:1")), 36 * 7);

    struct claims claims = claims_of("arn", after("s-a", tags, NULL, NULL, names_up_to(64)), "s-a");
    assert_int_equal(json_count(claims.tags, ""), 1);
    assert_int_equal(claim_held(&claims, "target 63"), CLAIM_NONE);
    assert_int_equal(claim_held(&claims, "target 64"), CLAIM_MADE);
}

TEST(claims_that_do_not_fit_are_refused_before_any_call)
{
    struct claims claims = claims_of("targetgroup/blue/0a", json("{'team':'web'}"), "s-a");
    assert_error(claims_write(NULL, &claims, names_up_to(49 * 36 + 1), NULL, NULL), ERROR_FINAL,
                 "blue has no room for this resource's claims: it would need 51 tags");
}
