/* The arena as it is shipped, with small values sharing a block. */
#include <stdalign.h>
#include <stdint.h>

#include "base/arena.h"
#include "suite.h"

enum {
    VALUES = 2000,
    LARGEST = 1500
};

struct value {
    unsigned char *bytes;
    size_t size;
    unsigned char filling;
};

static struct value new_value(void)
{
    static const unsigned char zeros[LARGEST];
    size_t size = (size_t)random_below(random_below(LARGEST) + 1);
    struct value value = {arena_alloc(size), size, (unsigned char)(1 + random_below(255))};
    assert_int_equal((uintptr_t)value.bytes % alignof(double), 0);
    assert_memory_equal(value.bytes, zeros, size);
    memset(value.bytes, value.filling, size);
    return value;
}

TEST(values_start_zeroed_and_outlive_their_neighbours_release)
{
    struct value kept[VALUES];
    for (size_t i = 0; i < VALUES; i++) {
        kept[i] = new_value();
        if (random_below(20) > 0)
            continue;
        struct arena_mark mark = arena_mark();
        for (long left = random_below(40); left > 0; left--)
            new_value();
        arena_release(mark);
    }
    for (size_t i = 0; i < VALUES; i++)
        for (size_t at = 0; at < kept[i].size; at++)
            assert_int_equal(kept[i].bytes[at], kept[i].filling);
}

TEST(small_values_share_a_block_but_not_across_a_mark)
{
    const char *first = arena_alloc(1);
    assert_ptr_equal(arena_alloc(1), first + alignof(double));
    struct arena_mark mark = arena_mark();
    arena_alloc(1);
    assert_ptr_not_equal(arena_mark().newest, mark.newest);
}

TEST(a_release_spares_what_is_older_and_the_one_text)
{
    const char *older = text_format("older");
    struct arena_mark mark = arena_mark();
    const char *kept = arena_release_except(mark, text_format("kept"));
    assert_string_equal(text_format("%s %s", older, kept), "older kept");
    arena_release(mark);
    assert_ptr_equal(arena_mark().newest, mark.newest);
}
