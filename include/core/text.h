/* Strings. Every result lives in the arena, so nothing here is ever freed by its caller. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_at, arguments_at) __attribute__((format(printf, format_at, arguments_at)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

const char *text_format(const char *format, ...) PRINTF_LIKE(1, 2);
const char *text_vformat(const char *format, va_list arguments) PRINTF_LIKE(1, 0);
char *text_slice(const char *text, size_t length);
const char *text_trim(const char *text);

/* NULL equals nothing and contains nothing. */
bool text_equal(const char *one, const char *other);
bool text_equal_any_case(const char *one, const char *other);
bool text_starts_with(const char *text, const char *prefix);
bool text_contains(const char *text, const char *part);
bool text_is_one_of(const char *text, const char *const *choices);
#define TEXTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* The index-th piece between separators, or "". */
const char *text_field(const char *text, char separator, int index);
/* What follows the last separator; all of the text when it has none. */
const char *text_after_last(const char *text, char separator);
/* The text, or the fallback when it is NULL or empty. */
const char *text_or(const char *text, const char *fallback);
/* At most `limit` bytes, cut between characters and marked with "..." when something is missing. */
const char *text_shorten(const char *text, size_t limit);
/* The text on one line, with each control character spelled out, as in \n or \x1b. */
const char *text_escape_controls(const char *text);
/* "1 task", "2 tasks". */
const char *text_count(long count, const char *noun);
/* The first `digits` (at most 64) lower-case hex digits of the text's SHA-256. */
const char *text_digest(const char *text, size_t digits);
/* How many single-character edits, letter case aside, turn one text into the other. */
size_t text_distance(const char *one, const char *other);

/* A string under construction. Zero is an empty one. */
struct buffer {
    char *bytes;
    size_t length;
    size_t capacity;
};

void buffer_add_bytes(struct buffer *buffer, const char *bytes, size_t length);
void buffer_add(struct buffer *buffer, const char *text);
/* Adds the text, after the separator unless it is the first. */
void buffer_add_item(struct buffer *buffer, const char *separator, const char *text);
const char *buffer_text(const struct buffer *buffer);
