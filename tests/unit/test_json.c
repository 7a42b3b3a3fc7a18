/* json.h, and the traps of cJSON that it keeps from its callers. */
#include "base/json_reader.h"
#include "suite.h"

static const char *nested(long levels)
{
    return text_format("%s%s", repeated("[", levels), repeated("]", levels));
}

static struct json_reading read_json(const char *text, struct json_rules rules)
{
    return json_read(quoted(text), strlen(text), rules);
}

TEST(look_ups_heed_letter_case_and_whole_names)
{
    const cJSON *tree = json("{'Name':'upper','names':'longer','name':'lower'}");
    assert_string_equal(json_text(tree, "name"), "lower");
    assert_null(json_get(tree, "NAME"));
    assert_null(json_get(tree, "nam"));
}

TEST(paths_walk_members_and_positions)
{
    const cJSON *tree = json("{'list':[{'a':1},{'a':2}],'x.y':3,'none':null}");
    assert_int_equal(json_int(tree, "list.1.a"), 2);
    assert_int_equal(json_int(json_member(tree, "x.y"), ""), 3);
    for (const char *const *path = TEXTS("list.2", "list.a", "list.-1", "list.0.a.b", "x.y", "none"); *path;
         path++)
        assert_null(json_get(tree, *path));
}

TEST(what_is_absent_reads_as_nothing)
{
    assert_string_equal(json_text(NULL, "a.b"), "");
    assert_int_equal(json_int(NULL, "a") + json_count(NULL, "") + json_flag(NULL, "a"), 0);
    assert_null(json_first(json("''")));
    json_each(item, json("[null,'',[],{}]"))
        assert_true(json_is_empty(item));
    json_each(item, json("[0,false,' ',[[]]]"))
        assert_false(json_is_empty(item));
}

TEST(numbers_do_not_saturate_and_may_be_text)
{
    const cJSON *tree = json("{'deadline':1700000000123,'port':'443','on':'true','huge':1e300,'odd':'nan'}");
    assert_int_equal(json_int(tree, "deadline"), 1700000000123);
    assert_string_equal(json_print(json_get(tree, "deadline")), "1700000000123");
    assert_int_equal(json_int(tree, "port"), 443);
    assert_true(json_flag(tree, "on"));
    assert_int_equal(json_int(tree, "huge"), 0);
    assert_int_equal(json_int(tree, "odd"), 0);
}

TEST(text_that_cjson_would_quietly_change_is_refused)
{
    const char *const *unsound =
        TEXTS("'a\\u0000b'", "'a\\u12G4'", "'\\ud800'", "'\\udc00'", "'\\ud800\\u0041'", "'\xff'",
              "'\xc0\xaf'", "'\xed\xa0\x80'", "'\xe2\x82'", "{} junk", "{}{}", "", "{'a':", "'\\");
    for (; *unsound; unsound++)
        if (json_parse(quoted(*unsound)))
            fail_msg("accepted %s", *unsound);
    assert_string_equal(json_text(json_parse(quoted("'\\ud83d\\ude80\\\\u0000' \n")), ""),
                        "\U0001f680\\u0000");
}

TEST(a_nul_byte_does_not_hide_what_follows_it)
{
    struct json_rules rules = {.depth = 2};
    assert_non_null(json_read("\"a\0b\"", 5, rules).flaw);
    assert_non_null(json_read("{}\0x", 4, rules).flaw);
}

TEST(nesting_stops_at_32_levels)
{
    assert_non_null(json_parse(nested(32)));
    assert_null(json_parse(nested(33)));
}

TEST(a_flawed_text_still_yields_its_sound_parts)
{
    struct json_reading reading = read_json(text_format("{'deep':[%s,']'],'id':'kept'}", nested(100000)),
                                            (struct json_rules){.depth = 1});
    assert_contains(reading.flaw, "limit of 1 levels");
    assert_json(reading.value, "{'deep':null,'id':'kept'}");
}

TEST(only_the_member_that_passes_the_limit_on_values_is_dropped)
{
    const struct json_rules rules = {.depth = 4, .counts_values = true};
    const char *zeros = repeated("0,", JSON_VALUES_LIMIT - 1);
    assert_null(read_json(text_format("{'wide':[%s0]}", zeros), rules).flaw);

    struct json_reading reading =
        read_json(text_format("{'a':[1],'wide':[[%s0],']'],'z':[2]}", zeros), rules);
    assert_contains(reading.flaw, "limit of 250,000 values");
    assert_json(reading.value, "{'a':[1],'wide':null,'z':[2]}");
    assert_null(read_json(text_format("[%s0,0]", zeros), rules).value);
}

TEST(a_stray_character_does_not_hide_that_a_part_was_dropped)
{
    assert_contains(read_json("{'a':'\\u0000','b':[]}", (struct json_rules){.depth = 1}).flaw, "limit");
}

TEST(only_a_forgiven_member_may_be_flawed)
{
    struct json_rules rules = {.depth = 4, .forgiven = TEXTS("old")};
    assert_null(read_json("{'old':{'a':1,'b':'\\u0000'},'new':1}", rules).flaw);
    assert_non_null(read_json("{'old':1,'new':'\\u0000'}", rules).flaw);
    assert_non_null(read_json("{'new':{'old':'\\u0000'}}", rules).flaw);
}

TEST(attaching_a_node_leaves_its_tree_alone)
{
    cJSON *source = json("{'a':{'n':1},'b':2}");
    cJSON *target = json_object();
    json_set_int(json_set(target, "c", json_get(source, "a")), "n", 5);
    json_set(target, "self", target);
    assert_json(source, "{'a':{'n':1},'b':2}");
    assert_json(target, "{'c':{'n':5},'self':{'c':{'n':5}}}");
}

TEST(setting_replaces_or_removes_exactly_that_member)
{
    cJSON *object = json("{'A':1,'a':2,'b':3}");
    json_set_text(object, "a", "new");
    json_set(object, "b", NULL);
    assert_json(object, "{'A':1,'a':'new'}");
}

TEST(likeness_ignores_order_and_nothing_else)
{
    assert_true(json_alike(json("{'a':[1,2],'b':{}}"), json("{'b':{},'a':[2,1]}")));
    assert_true(json_alike(json(nested(32)), json(nested(32))));
    assert_false(json_alike(json("[1,1,2]"), json("[1,2,2]")));
    assert_false(json_alike(json("['1']"), json("[1]")));
    assert_false(json_alike(json("['a,b']"), json("['a','b']")));
    assert_false(json_alike(json("{'a':1}"), json("{'A':1}")));
}

TEST(lists_can_be_picked_batched_joined_and_indexed)
{
    const cJSON *list = json("[{'id':'c'},{'id':'a','n':1},{'id':'b'}]");
    assert_string_equal(json_join(json_pluck(list, "id"), ", "), "c, a, b");
    assert_json(json_pluck(list, "n"), "[1]");
    assert_json(json_batches(json("[1,2,3]"), 2), "[[1,2],[3]]");
    assert_ptr_equal(json_lookup(json_index(list, "id"), "a"), json_find(list, "id", "a"));
    assert_null(json_lookup(json_index(list, "id"), "d"));
    assert_null(json_lookup(json_index(NULL, "id"), "a"));
}

TEST(any_text_survives_printing_and_parsing)
{
    for (int round = 0; round < 500; round++) {
        const char *text = random_text(40);
        assert_string_equal(json_text(json_parse(json_print(json_of("text", text))), "text"), text);
    }
}
