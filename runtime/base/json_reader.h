/*
 * Parses JSON that may be flawed. cJSON would cut a string at \u0000 and accept bytes that are not UTF-8,
 * both in silence. This names the flaw and still returns what it can, because even a request that is
 * refused has to be answered.
 */
#pragma once

#include "json.h"

enum {
    JSON_DEPTH_LIMIT = 32,
    /* A value takes up to 200 bytes of memory however short its text is, so size alone is no bound. */
    JSON_VALUES_LIMIT = 250000
};
#define JSON_VALUES_LIMIT_TEXT "the limit of 250,000 values"

struct json_rules {
    int depth;                   /* lists and objects below this level are read as null, which is a flaw */
    const char *const *forgiven; /* optional: top-level members whose flaws are not reported */
    bool counts_values; /* a top-level member that takes the count past the limit is null, which is a flaw */
};

struct json_reading {
    cJSON *value;     /* NULL when the text is not JSON at all */
    const char *flaw; /* completes "the text ..."; NULL when it is sound */
};

struct json_reading json_read(const char *text, size_t length, struct json_rules rules);
