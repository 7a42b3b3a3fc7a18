/* Errors are values: a function returns NULL or one of these, and the compiler makes its caller look. */
#pragma once

#include "text.h"

#define CHECKED __attribute__((warn_unused_result))

enum error_kind {
    ERROR_FINAL,          /* trying again would end the same way */
    ERROR_DENIED,         /* the provider's role lacks a permission */
    ERROR_DENIED_FOR_NOW, /* a denial that may pass: see run_outlast_denials */
    ERROR_NOT_SHOWN_YET,  /* AWS cannot find what it has just named: look again */
    ERROR_UNAVAILABLE,    /* AWS did not serve the call in all its attempts */
    ERROR_UNCERTAIN,      /* a write may or may not have happened: look before sending it again */
    ERROR_CANCELLED,      /* the work is no longer wanted */
};

struct error {
    enum error_kind kind;
    const char *code; /* AWS's, or "" */
    const char *message;
    bool is_throttling; /* AWS turned the call away for its rate */
};

CHECKED const struct error *error_new(const char *format, ...) PRINTF_LIKE(1, 2);
CHECKED const struct error *error_of(enum error_kind kind, const char *code, const char *message);
/* The same error, with a sentence in front that says what it means here. */
CHECKED const struct error *error_explain(const struct error *cause, const char *format, ...)
    PRINTF_LIKE(2, 3);
/* The same error as another kind, or in other words. */
CHECKED const struct error *error_restate(const struct error *cause, enum error_kind kind,
                                          const char *message);

/* All are false for NULL. */
bool error_has_code(const struct error *error, const char *code);
bool error_has_kind(const struct error *error, enum error_kind kind);
/* AWS or a check has said no, and would say so again. */
bool error_is_lasting(const struct error *error);
/* It is no failure yet: a step that returns it is run again. */
bool error_calls_for_another_look(const struct error *error);
