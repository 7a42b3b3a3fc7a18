/* Nothing is ever freed by its user: all memory is an arena, which is reset between steps. */
#pragma once

#include <stddef.h>

/* Zeroed, and never NULL. */
void *arena_alloc(size_t size) __attribute__((returns_nonnull));
