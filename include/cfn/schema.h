/*
 * Property tables. One table drives validation, coercion, the mapping to API member names, the reference
 * docs and the JSON Schema. A table ends with an empty row.
 */
#pragma once

#include "json.h"
#include "text.h"

enum property_type {
    PROPERTY_TEXT,
    PROPERTY_INTEGER,
    PROPERTY_BOOLEAN,
    PROPERTY_OBJECT,
    PROPERTY_MAP,     /* any names to text */
    PROPERTY_REFUSED, /* a native property that cannot work here; `doc` says why. Empty or false passes */
};

enum property_flag {
    REQUIRED = 1 << 0,
    LIST = 1 << 1,
    MAY_BE_EMPTY = 1 << 2, /* an empty value is a value, not an absent one */
    VERBATIM = 1 << 3,     /* space around the text is part of it */
    SECRET = 1 << 4,
    LOCAL = 1 << 5, /* ours: schema_to_api leaves it out */
};

/* What a text must look like. */
struct format {
    const char *expected; /* completes "must be ..." */
    const char *pattern;  /* in the part of POSIX's extended syntax that JSON Schema shares */
    int kept_group;       /* the group that the value is reduced to, such as the name in an ARN; 0 for all */
    /* An ARN may name its parent too. The group that holds it, and the sibling property that must agree. */
    int parent_group;
    const char *parent;
};

struct property {
    const char *name;
    enum property_type type;
    unsigned flags;
    const char *doc;
    const char *fallback; /* the default; "{}" is an object of its members' defaults */
    long min, max;        /* a number's range, or a text's length in characters; max 0 for no limit */
    long min_items, max_items;
    const char *if_too_many; /* optional: what to do about a list that is longer */
    const char *const *choices;
    const struct format *format;
    const struct property *members;
    const char *api_name; /* where the API's name is not just this one in its letter case */
};

/* Mistakes in properties, each with its path. */
struct mistakes {
    struct buffer text;
    long count;
};

void mistakes_add(struct mistakes *mistakes, const char *path, const char *format, ...) PRINTF_LIKE(3, 4);

/*
 * What AWS describes, in the shape of validated properties: the table's names and types, defaults filled in,
 * all else dropped. The two can then be compared.
 */
cJSON *schema_absorb(const struct property *table, const cJSON *described);

enum api_style {
    API_LOWER_CAMEL,
    API_QUERY
};
cJSON *schema_to_api(const struct property *table, const cJSON *properties, enum api_style style);
