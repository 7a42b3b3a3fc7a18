/* The tags here are a stored format. If one of these fails, change the code and not the test. */
#include "resources/common/ownership.h"
#include "suite.h"

#define OWNER(name) "'cfn-bluegreen:owner':'" name "'"
#define FROM(names) "'cfn-bluegreen:adopted-from':'" names "'"
#define CREATED "'cfn-bluegreen:created-by':'454349e422f0'"
#define KEPT_BY(name) "'cfn-bluegreen:kept-by':'" name "'"

#define assert_tags(tags, expected) \
    assert_string_equal(json_fingerprint(tags), json_fingerprint(json("{" expected "}")))

static cJSON *managed_by(const char *owner, const char *properties, const cJSON *current)
{
    return ownership_tags(
        &(struct request){.owner = owner, .request_id = "r", .properties = json(properties)}, current);
}

static cJSON *adopted_by(const char *owner, const cJSON *current)
{
    return managed_by(owner, "{'AdoptExisting':true}", current);
}

static const char *objection_to(const char *tags, const char *properties, const char *misfit)
{
    struct request req = {.owner = "s-a", .properties = json(properties)};
    return message_of(ownership_objection(&req, json(tags), "It", misfit));
}

TEST(only_its_maker_may_delete_a_new_resource)
{
    const cJSON *tags = adopted_by("s-a", NULL);
    assert_tags(tags, OWNER("s-a") "," CREATED);
    assert_true(ownership_allows_delete(tags, "s-a"));
    assert_false(ownership_allows_delete(tags, "s-b"));
    assert_false(ownership_allows_delete(json("{}"), "s-a"));
    assert_true(json_alike(ownership_released(tags, "s-b"), tags));
}

TEST(a_record_says_which_tags_came_from_the_stack)
{
    struct request req = {
        .owner = "s-a", .request_id = "r", .stack_tags = json("[{'Key':'team','Value':'shop'}]")};
    const cJSON *tags = ownership_tags(&req, NULL);
    assert_tags(tags, OWNER("s-a") "," CREATED ",'team':'shop','cfn-bluegreen:stack-tags':'15f72'");
    req.stack_tags = json("[]");
    assert_tags(ownership_tags(&req, tags), OWNER("s-a") "," CREATED);
}

TEST(an_adopted_resource_is_only_released_while_the_property_is_set)
{
    const cJSON *adopted = adopted_by("s-a", json("{'team':'web'}"));
    assert_tags(adopted, "'team':'web'," OWNER("s-a") "," FROM("nobody"));
    assert_false(ownership_allows_delete(adopted, "s-a"));
    assert_tags(ownership_released(adopted, "s-a"), "'team':'web'");

    const cJSON *kept = managed_by("s-a", "{}", adopted);
    assert_tags(kept, "'team':'web'," OWNER("s-a") "," FROM("nobody") "," KEPT_BY("s-a"));
    assert_true(ownership_allows_delete(kept, "s-a"));
    assert_false(ownership_allows_delete(adopted_by("s-a", kept), "s-a"));
}

TEST(a_release_goes_to_the_latest_earlier_owner_that_still_exists)
{
    const cJSON *tags = adopted_by("s-c", adopted_by("s-b", managed_by("s-a", "{}", NULL)));
    assert_tags(tags, OWNER("s-c") "," FROM("s-a s-b") "," CREATED);
    assert_tags(ownership_released(tags, "s-c"), OWNER("s-b") "," FROM("s-a") "," CREATED);

    tags = ownership_released(tags, "s-b");
    assert_tags(ownership_released(tags, "s-c"), OWNER("s-a") "," CREATED);
    tags = ownership_released(tags, "s-a");
    assert_false(ownership_allows_delete(tags, "s-c"));
    assert_tags(ownership_released(tags, "s-c"), "");
}

TEST(an_owner_that_had_dropped_the_property_may_delete_again_after_a_release)
{
    const cJSON *tags = adopted_by("s-b", managed_by("s-a", "{}", adopted_by("s-a", json("{}"))));
    assert_false(ownership_allows_delete(tags, "s-b"));
    assert_true(ownership_allows_delete(ownership_released(tags, "s-b"), "s-a"));
}

TEST(only_the_tags_that_the_template_had_are_removed)
{
    struct request req = {
        .type = REQUEST_UPDATE,
        .owner = "s-a",
        .request_id = "r",
        .properties = json("{'Tags':[{'Key':'new.key','Value':'2'}]}"),
        .old_properties =
            json("{'Tags':[{'Key':'old.key','Value':'1'},{'Key':'aws:cloudformation:stack-id'}]}"),
    };
    const cJSON *current =
        json("{" OWNER("s-a") ",'old.key':'1','by':'hand','aws:cloudformation:stack-id':'s'}");
    assert_tags(ownership_tags(&req, current),
                OWNER("s-a") ",'new.key':'2','by':'hand','aws:cloudformation:stack-id':'s'");
}

TEST(an_objection_says_what_stands_in_the_way)
{
    assert_string_equal(objection_to("{" OWNER("s-a") "}", "{}", "it differs"), "");
    assert_contains(objection_to("{" OWNER("t-a") "}", "{'AdoptExisting':true}", NULL), "another stack");
    assert_contains(objection_to("{" OWNER("s-b") "}", "{}", NULL), "set AdoptExisting: true");
    assert_lacks(objection_to("{}", "{}", "it differs"), "AdoptExisting");
    assert_contains(objection_to("{}", "{'AdoptExisting':true}", "it differs"),
                    "cannot be adopted: it differs");
}
