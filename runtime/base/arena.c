#include "base/arena.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

struct arena_block {
    struct arena_block *older;
    alignas(double) char bytes[];
};

enum {
    SHARED_BLOCK_SIZE = 8192,
    LARGEST_THAT_SHARES = 1024
};

static struct arena_block *newest;

/* What is left of the latest shared block. */
static char *spare;
static size_t spare_size;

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

static void *part_of_shared_block(size_t size)
{
    size_t aligned_size = (size / alignof(double) + 1) * alignof(double);
    if (aligned_size > spare_size) {
        spare = link_block(new_block(SHARED_BLOCK_SIZE));
        spare_size = SHARED_BLOCK_SIZE;
    }
    char *part = spare;
    spare += aligned_size;
    spare_size -= aligned_size;
    return part;
}

void *arena_alloc(size_t size)
{
    if (ARENA_SHARES_BLOCKS && size <= LARGEST_THAT_SHARES)
        return part_of_shared_block(size);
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
    spare_size = 0; /* Blocks are freed whole, so none may be used on both sides of a mark. */
    return (struct arena_mark){newest};
}

void arena_release(struct arena_mark mark)
{
    spare_size = 0;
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
