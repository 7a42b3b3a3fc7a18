/*
 * What a module remembers from one step to the next: a struct of its own, saved through a table of fields.
 * It travels in the hand-over, so the names in these tables are a stored format.
 */
#pragma once

#include "step.h"

enum saved_type {
    SAVED_FLAG,
    SAVED_NUMBER,
    SAVED_TEXT,  /* starts as "" */
    SAVED_LIST,  /* a list that is edited in place; starts empty */
    SAVED_JSON,  /* starts as NULL */
    SAVED_CHOICE /* an enum, saved by its name; starts as the first */
};

struct saved_field {
    const char *name;
    enum saved_type type;
    size_t offset;
    const char *const *choices;
};

/* clang-format off */
#define SAVED(name, type, member)                        \
    {name, _Generic(((type *)NULL)->member,              \
                    bool: SAVED_FLAG,                    \
                    long: SAVED_NUMBER,                  \
                    const char *: SAVED_TEXT,            \
                    cJSON *: SAVED_LIST,                 \
                    const cJSON *: SAVED_JSON),          \
     offsetof(type, member), NULL}
#define SAVED_ENUM(name, type, member, names) {name, SAVED_CHOICE, offsetof(type, member), names}
/* clang-format on */

struct saved_struct {
    const char *name;
    size_t size;
    const struct saved_field *fields; /* ends with an empty row */
};

/* The run's one struct of that name, as the last step left it. The pointer is good until this step ends. */
void *run_state(struct run *run, struct saved_struct layout) __attribute__((returns_nonnull));
