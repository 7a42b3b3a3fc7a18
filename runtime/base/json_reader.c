#include "base/json_reader.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "text.h"

/* Works on a copy of the text, overwriting each flaw with something harmless of the same length. */
struct scan {
    char *at;
    char *end;
    struct json_rules rules;
    int depth;
    bool in_forgiven;
    const char *flaw;
    const char *limit_passed; /* told before any flaw, since a part of the value is then missing */
    char *member;             /* where the top-level list or object that is being scanned opens */
    long members;
    long values; /* inside the top-level members */
    long values_before_member;
};

static const char too_many_values[] = "holds more than " JSON_VALUES_LIMIT_TEXT;

static void note_flaw(struct scan *scan, const char *flaw)
{
    if (!scan->flaw && !scan->in_forgiven)
        scan->flaw = flaw;
}

/* The value of the \uXXXX that starts here, or -1. The text ends in NUL, which stops the checks. */
static long escaped_unit(const char *at)
{
    if (at[0] != '\\' || at[1] != 'u')
        return -1;
    for (int i = 2; i < 6; i++)
        if (!isxdigit((unsigned char)at[i]))
            return -1;
    return strtol((char[]){at[2], at[3], at[4], at[5], '\0'}, NULL, 16);
}

/* The size of the escape that starts here, or 0 when it stands for no character that C can hold. */
static size_t escape_size(const char *at)
{
    if (at[1] != 'u')
        return at[1] ? 2 : 0;
    long unit = escaped_unit(at);
    if (unit >= 0xd800 && unit <= 0xdbff) {
        long low = escaped_unit(at + 6);
        return low >= 0xdc00 && low <= 0xdfff ? 12 : 0;
    }
    return unit > 0 && (unit < 0xdc00 || unit > 0xdfff) ? 6 : 0;
}

static void scan_string(struct scan *scan)
{
    for (scan->at++; scan->at < scan->end && *scan->at != '"';) {
        bool escape = *scan->at == '\\';
        size_t size = escape ? escape_size(scan->at) : 0;
        if (!escape && *scan->at)
            size = utf8_character_size(scan->at, (size_t)(scan->end - scan->at));
        if (size == 0) {
            note_flaw(scan, escape ? "holds \\u0000 or a broken \\u escape" : "is not valid UTF-8");
            *scan->at++ = '?';
        }
        scan->at += size;
    }
}

static void scan_top_level_string(struct scan *scan)
{
    const char *start = scan->at + 1;
    scan_string(scan);
    size_t length = (size_t)(scan->at - start);
    for (const char *const *name = scan->rules.forgiven; name && *name; name++)
        if (length == strlen(*name) && memcmp(start, *name, length) == 0)
            scan->in_forgiven = true;
}

/* Leaves "0" for the container that starts here, since "[]" has no room for "null". */
static void blank_container(struct scan *scan)
{
    char *start = scan->at;
    for (long open = 0; scan->at < scan->end; scan->at++) {
        if (*scan->at == '"')
            scan_string(scan);
        open += (*scan->at == '{' || *scan->at == '[') - (*scan->at == '}' || *scan->at == ']');
        if (open == 0 || scan->at == scan->end)
            break;
    }
    size_t length = (size_t)(scan->at - start) + (scan->at < scan->end);
    const char *stand_in = length >= strlen("null") ? "null" : "0";
    memset(start, ' ', length);
    memcpy(start, stand_in, strlen(stand_in)); // NOLINT(bugprone-not-null-terminated-result)
}

static void count_value(struct scan *scan)
{
    if (!scan->rules.counts_values)
        return;
    if (scan->depth <= 1) {
        scan->members++;
    } else if (++scan->values > JSON_VALUES_LIMIT) {
        if (!scan->in_forgiven)
            scan->limit_passed = too_many_values;
        scan->at = scan->member;
        scan->depth = 1;
        scan->values = scan->values_before_member;
        blank_container(scan);
    }
}

static void scan_opening(struct scan *scan)
{
    if (scan->depth >= scan->rules.depth) {
        if (!scan->limit_passed && !scan->in_forgiven)
            scan->limit_passed =
                text_format("is nested deeper than the limit of %d levels", scan->rules.depth);
        blank_container(scan);
        return;
    }
    if (++scan->depth == 2) {
        scan->member = scan->at;
        scan->values_before_member = scan->values;
    }
    count_value(scan);
}

static void scan_token(struct scan *scan)
{
    switch (*scan->at) {
    case '"':
        if (scan->depth == 1)
            scan_top_level_string(scan);
        else
            scan_string(scan);
        break;
    case '{':
    case '[':
        scan_opening(scan);
        break;
    case '}':
    case ']':
        scan->depth--;
        break;
    case ',':
        scan->in_forgiven = scan->in_forgiven && scan->depth > 1;
        count_value(scan);
        break;
    default:
        break;
    }
}

static const char *syntax_flaw(const char *text, size_t offset)
{
    long line = 1;
    for (size_t i = 0; i < offset; i++)
        line += text[i] == '\n';
    return text_format("is not valid JSON near line %ld (byte %zu)", line, offset + 1);
}

struct json_reading json_read(const char *text, size_t length, struct json_rules rules)
{
    char *copy = text_slice(text, length);
    struct scan scan = {.at = copy, .end = copy + length, .rules = rules};
    for (; scan.at < scan.end; scan.at++)
        scan_token(&scan);
    if (scan.members > JSON_VALUES_LIMIT)
        return (struct json_reading){.flaw = too_many_values};

    const char *rest = NULL;
    cJSON *value = cJSON_ParseWithLengthOpts(copy, length, &rest, false);
    if (!value)
        return (struct json_reading){.flaw = syntax_flaw(text, rest ? (size_t)(rest - copy) : 0)};
    if (!scan.limit_passed && rest + strspn(rest, " \t\r\n") != scan.end)
        return (struct json_reading){value, "goes on after the end of its JSON"};
    return (struct json_reading){value, text_or(scan.limit_passed, scan.flaw)};
}

cJSON *json_parse(const char *text)
{
    struct json_reading reading =
        json_read(text, strlen(text), (struct json_rules){.depth = JSON_DEPTH_LIMIT});
    return reading.flaw ? NULL : reading.value;
}
