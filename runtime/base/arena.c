#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

struct arena_block {
    struct arena_block *older;
    alignas(double) char bytes[];
};

static struct arena_block *newest;

static struct arena_block *new_block(size_t size)
{
    struct arena_block *block = calloc(1, sizeof *block + size);
    if (!block)
        abort();
    return block;
}

static void *link_block(struct arena_block *block)
{
    block->older = newest;
    newest = block;
    return block->bytes;
}

void *arena_alloc(size_t size)
{
    return link_block(new_block(size));
}

static void leave_to_arena(void *memory)
{
    (void)memory;
}

void arena_init(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){.malloc_fn = arena_alloc, .free_fn = leave_to_arena});
}

struct arena_mark arena_mark(void)
{
    return (struct arena_mark){newest};
}

void arena_release(struct arena_mark mark)
{
    while (newest != mark.newest) {
        struct arena_block *block = newest;
        newest = block->older;
        free(block);
    }
}

const char *arena_release_except(struct arena_mark mark, const char *text)
{
    size_t size = strlen(text) + 1;
    struct arena_block *kept = new_block(size);
    memcpy(kept->bytes, text, size);
    arena_release(mark);
    return link_block(kept);
}
