/*
 * All memory outside libcurl, OpenSSL and expat. Small values share a block, which saves most calls of the
 * allocator. Running out of memory aborts; in the worker, the supervisor then answers.
 */
#pragma once

#include <cjson/cJSON.h>

#include "arena_alloc.h"

struct arena_mark {
    struct arena_block *newest;
};

/* Routes cJSON's allocations here. Call it once, first. */
void arena_init(void);
struct arena_mark arena_mark(void);
/* Frees everything allocated since the mark. */
void arena_release(struct arena_mark mark);
/* Frees everything since the mark but one text, and returns where that is now. */
const char *arena_release_except(struct arena_mark mark, const char *text);
