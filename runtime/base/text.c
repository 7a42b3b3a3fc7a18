#include "text.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/arena.h"
#include "base/encoding.h"

const char *text_vformat(const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (length < 0)
        return "";

    char *text = arena_alloc((size_t)length + 1);
    (void)vsnprintf(text, (size_t)length + 1, format, arguments);
    return text;
}

const char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

char *text_slice(const char *text, size_t length)
{
    return memcpy(arena_alloc(length + 1), text, length);
}

/* Besides ASCII's, the spaces that come along when a name is pasted from a web page or a document. */
static const char *const spaces[] = {
    " ", "\t", "\n", "\r", "\v", "\f", "\u00a0", "\u200b", "\u202f", "\u3000", "\ufeff",
};

static size_t space_at_edge(const char *text, size_t length, bool at_end)
{
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        size_t size = strlen(spaces[i]);
        if (size <= length && memcmp(at_end ? text + length - size : text, spaces[i], size) == 0)
            return size;
    }
    return 0;
}

const char *text_trim(const char *text)
{
    size_t length = strlen(text);
    for (size_t size; (size = space_at_edge(text, length, false)) > 0; length -= size)
        text += size;
    for (size_t size; (size = space_at_edge(text, length, true)) > 0;)
        length -= size;
    return text_slice(text, length);
}

bool text_equal(const char *one, const char *other)
{
    return one && other && strcmp(one, other) == 0;
}

bool text_equal_any_case(const char *one, const char *other)
{
    return one && other && strcasecmp(one, other) == 0;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_contains(const char *text, const char *part)
{
    return text && strstr(text, part);
}

bool text_is_one_of(const char *text, const char *const *choices)
{
    for (; *choices; choices++)
        if (text_equal(text, *choices))
            return true;
    return false;
}

const char *text_field(const char *text, char separator, int index)
{
    for (; index > 0; index--) {
        text = strchr(text, separator);
        if (!text)
            return "";
        text++;
    }
    return text_slice(text, (size_t)(strchrnul(text, separator) - text));
}

const char *text_after_last(const char *text, char separator)
{
    const char *last = strrchr(text, separator);
    return last ? last + 1 : text;
}

const char *text_or(const char *text, const char *fallback)
{
    return text && *text ? text : fallback;
}

const char *text_shorten(const char *text, size_t limit)
{
    static const char mark[] = "...";
    if (strnlen(text, limit + 1) <= limit)
        return text;
    if (limit < strlen(mark))
        return "";

    size_t length = limit - strlen(mark);
    while (length > 0 && utf8_is_continuation(text[length]))
        length--;
    return text_format("%.*s%s", (int)length, text, mark);
}

const char *text_count(long count, const char *noun)
{
    return text_format("%ld %s%s", count, noun, count == 1 ? "" : "s");
}

const char *text_digest(const char *text, size_t digits)
{
    return text_slice(sha256_hex(text, strlen(text)), digits);
}

static size_t smaller(size_t one, size_t other)
{
    return one < other ? one : other;
}

size_t text_distance(const char *one, const char *other)
{
    enum {
        LONGEST = 64
    };
    size_t columns = strnlen(other, LONGEST);
    size_t row[LONGEST + 1];
    for (size_t column = 0; column <= columns; column++)
        row[column] = column;

    for (size_t line = 0; line < LONGEST && one[line]; line++) {
        size_t diagonal = row[0]++;
        for (size_t column = 1; column <= columns; column++) {
            bool differs = tolower((unsigned char)one[line]) != tolower((unsigned char)other[column - 1]);
            size_t replaced = diagonal + differs;
            diagonal = row[column];
            row[column] = smaller(replaced, smaller(row[column], row[column - 1]) + 1);
        }
    }
    return row[columns];
}

void buffer_add_bytes(struct buffer *buffer, const char *bytes, size_t length)
{
    if (!buffer->bytes || buffer->length + length >= buffer->capacity) {
        size_t doubled = 2 * buffer->capacity;
        size_t needed = buffer->length + length + 32;
        buffer->capacity = doubled > needed ? doubled : needed;
        buffer->bytes = memcpy(arena_alloc(buffer->capacity), buffer_text(buffer), buffer->length);
    }
    memcpy(buffer->bytes + buffer->length, bytes, length);
    buffer->length += length;
    buffer->bytes[buffer->length] = '\0';
}

void buffer_add(struct buffer *buffer, const char *text)
{
    buffer_add_bytes(buffer, text, strlen(text));
}

void buffer_add_item(struct buffer *buffer, const char *separator, const char *text)
{
    if (buffer->length > 0)
        buffer_add(buffer, separator);
    buffer_add(buffer, text);
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->bytes ? buffer->bytes : "";
}

const char *text_escape_controls(const char *text)
{
    struct buffer line = {0};
    for (; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        if (byte == '\n')
            buffer_add(&line, "\\n");
        else if (byte < ' ' || byte == 0x7f)
            buffer_add(&line, text_format("\\x%02x", byte));
        else
            buffer_add_bytes(&line, text, 1);
    }
    return buffer_text(&line);
}
