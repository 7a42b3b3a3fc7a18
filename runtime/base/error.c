#include "error.h"

#include "base/arena.h"

const struct error *error_of(enum error_kind kind, const char *code, const char *message)
{
    struct error *error = arena_alloc(sizeof *error);
    *error = (struct error){.kind = kind, .code = code, .message = message};
    return error;
}

const struct error *error_new(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = text_vformat(format, arguments);
    va_end(arguments);
    return error_of(ERROR_FINAL, "", message);
}

const struct error *error_explain(const struct error *cause, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *meaning = text_vformat(format, arguments);
    va_end(arguments);
    return error_restate(cause, cause->kind, text_format("%s %s", meaning, cause->message));
}

const struct error *error_restate(const struct error *cause, enum error_kind kind, const char *message)
{
    struct error *error = arena_alloc(sizeof *error);
    *error = *cause;
    error->kind = kind;
    error->message = message;
    return error;
}

bool error_has_code(const struct error *error, const char *code)
{
    return error && text_equal(error->code, code);
}

bool error_has_kind(const struct error *error, enum error_kind kind)
{
    return error && error->kind == kind;
}

bool error_is_lasting(const struct error *error)
{
    return error_has_kind(error, ERROR_FINAL) || error_has_kind(error, ERROR_DENIED);
}

bool error_calls_for_another_look(const struct error *error)
{
    return error_has_kind(error, ERROR_UNCERTAIN) || error_has_kind(error, ERROR_DENIED_FOR_NOW) ||
           error_has_kind(error, ERROR_NOT_SHOWN_YET);
}
