/* What every test program has: tests that list themselves, a fresh start for each, and a few assertions. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "aws.h"

#define TEST(name)                                             \
    static void name(void **state);                            \
    __attribute__((constructor)) static void list_##name(void) \
    {                                                          \
        suite_add(#name, name);                                \
    }                                                          \
    static void name(void **state __attribute__((unused)))

void suite_add(const char *name, CMUnitTestFunction test);

/* JSON in tests is written with single quotes, which these two turn into double ones. */
const char *quoted(const char *text);
cJSON *json(const char *text);
const char *repeated(const char *text, long times);

/* A number below the bound. Every test starts from the same seed. */
long random_below(long bound);
/* Up to so many characters, of all widths, many of which JSON, XML or a URL has to escape. */
const char *random_text(long most);

/* NULL when there is no such file. */
const char *file_text(const char *path);
/* AWS's published cases are not part of the project. This skips the test when they are not beside it. */
const char *vectors_folder(const char *name);

void capture_log(void);
const char *captured_log(void);

#define assert_json(actual, expected) assert_string_equal(json_print(actual), json_print(json(expected)))
#define assert_contains(text, part) check_contains(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains(text, part, false, __FILE__, __LINE__)
#define assert_error(error, kind, part) check_error(error, kind, part, __FILE__, __LINE__)

void check_contains(const char *text, const char *part, bool expected, const char *file, int line);
void check_error(const struct error *error, enum error_kind kind, const char *part, const char *file,
                 int line);
/* "" for no error. */
const char *message_of(const struct error *error);
