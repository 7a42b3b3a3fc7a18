/* Strings and their encodings. */
#include "base/encoding.h"
#include "suite.h"

TEST(trimming_drops_pasted_spaces_too)
{
    assert_string_equal(text_trim("\ufeff\u00a0 a b\t\u200b\r\n"), "a b");
    assert_string_equal(text_trim(" \n"), "");
    assert_string_equal(text_trim("voil\u00e0"), "voil\u00e0"); /* ends in the same byte as U+00A0 */
}

TEST(null_equals_nothing_and_contains_nothing)
{
    assert_false(text_equal(NULL, NULL) || text_equal_any_case(NULL, "") || text_starts_with(NULL, "") ||
                 text_contains(NULL, "") || text_is_one_of(NULL, TEXTS("")));
}

TEST(fields_may_be_empty_or_missing)
{
    assert_string_equal(text_field("arn:aws:iam::1:role", ':', 3), "");
    assert_string_equal(text_field("arn:aws:iam::1:role", ':', 5), "role");
    assert_string_equal(text_field("arn:aws", ':', 2), "");
    assert_string_equal(text_after_last("a/b/c", '/'), "c");
    assert_string_equal(text_after_last("abc", '/'), "abc");
}

TEST(shortening_keeps_the_limit_and_whole_characters)
{
    assert_string_equal(text_shorten("abcdefgh", 7), "abcd...");
    for (int round = 0; round < 2000; round++) {
        const char *text = random_text(20);
        size_t limit = (size_t)random_below(40);
        const char *shortened = text_shorten(text, limit);
        assert_true(strlen(shortened) <= limit);
        assert_string_equal(utf8_repair(shortened), shortened);
        assert_int_equal(text_equal(shortened, text), strlen(text) <= limit);
    }
}

TEST(repair_replaces_only_what_is_not_utf8)
{
    assert_string_equal(utf8_repair("\u20ac\xff\xc0\x80\xed\xa0\x80\xf4\x90\x80\x80x\xe2\x82"),
                        "\u20ac??????????x??");
}

TEST(digests_are_sha256)
{
    assert_string_equal(text_digest("abc", 16), "ba7816bf8f01cfea");
}

TEST(distance_counts_edits_but_not_letter_case)
{
    assert_int_equal(text_distance("kitten", "SITTING"), 3);
    assert_int_equal(text_distance("", "abc"), 3);
    assert_int_equal(text_distance(repeated("a", 5000), repeated("A", 5000)), 0);
}

TEST(counts_read_as_english)
{
    assert_string_equal(text_count(1, "task"), "1 task");
    assert_string_equal(text_count(0, "task"), "0 tasks");
}

TEST(percent_escapes_go_there_and_back)
{
    assert_string_equal(percent_encode("a b/~\u00e9+", "/"), "a%20b/~%C3%A9%2B");
    assert_string_equal(percent_decode("%4%zz%"), "%4%zz%");
    for (int round = 0; round < 500; round++) {
        const char *text = random_text(30);
        assert_string_equal(percent_decode(percent_encode(text, "")), text);
    }
}
