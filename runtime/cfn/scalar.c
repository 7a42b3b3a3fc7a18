#include "cfn/scalar.h"

#include <regex.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/encoding.h"
#include "base/secrets.h"

enum {
    LONGEST_QUOTE = 120
};

static const char *as_text(const struct property *row, const cJSON *given)
{
    const char *text = cJSON_IsString(given) ? json_text(given, "") : json_print(given);
    return row->flags & VERBATIM ? text : text_trim(text);
}

/* A pasted line break or colour code may be the whole mistake, and would not show in a stack event. */
static const char *with_visible_controls(const char *text)
{
    const char *quoted = json_print(json_string(text));
    return text_slice(quoted + 1, strlen(quoted) - 2);
}

static struct scalar must_be(const char *expected, const struct property *row, const char *text)
{
    if (row->flags & SECRET)
        return (struct scalar){.mistake = text_format("must be %s", expected)};
    return (struct scalar){.mistake = text_format("must be %s, not '%s'", expected,
                                                  with_visible_controls(text_shorten(text, LONGEST_QUOTE)))};
}

/* Only ".0" may follow the digits: "1.000" is a thousand in much of the world. */
static bool parse_integer(const char *text, long *number)
{
    const char *digits = text + (*text == '-' || *text == '+');
    size_t count = strspn(digits, "0123456789");
    *number = strtol(text, NULL, 10);
    return count > 0 && count < 16 && text_is_one_of(digits + count, TEXTS("", ".0"));
}

static struct scalar read_integer(const struct property *row, const char *text)
{
    long number = 0;
    if (parse_integer(text, &number) && number >= row->min && (!row->max || number <= row->max))
        return (struct scalar){.value = cJSON_CreateNumber((double)number)};
    const char *upper = row->max ? text_format("to %ld", row->max) : "up";
    return must_be(text_format("a whole number from %ld %s", row->min, upper), row, text);
}

static struct scalar read_boolean(const struct property *row, const char *text)
{
    if (!text_equal_any_case(text, "true") && !text_equal_any_case(text, "false"))
        return must_be("true or false", row, text);
    return (struct scalar){.value = cJSON_CreateBool(text_equal_any_case(text, "true"))};
}

/* YAML reads an unquoted Off or On as a boolean. */
static bool spells(const char *choice, const char *text)
{
    return text_equal_any_case(choice, text) ||
           (text_equal_any_case(choice, "off") && text_equal_any_case(text, "false")) ||
           (text_equal_any_case(choice, "on") && text_equal_any_case(text, "true"));
}

static struct scalar read_choice(const struct property *row, const char *text)
{
    struct buffer choices = {0};
    for (const char *const *choice = row->choices; *choice; choice++) {
        if (spells(*choice, text))
            return (struct scalar){.value = json_string(*choice)};
        buffer_add_item(&choices, choice[1] ? ", " : " or ", *choice);
    }
    return must_be(buffer_text(&choices), row, text);
}

/* Compiling costs far more than matching, and a list repeats its formats. They last as the process does. */
static const regex_t *compiled(const char *pattern)
{
    static struct known {
        struct known *next;
        const char *pattern;
        regex_t regex;
    } * all;
    for (const struct known *known = all; known; known = known->next)
        if (known->pattern == pattern)
            return &known->regex;

    struct known *added = malloc(sizeof *added);
    if (!added || regcomp(&added->regex, pattern, REG_EXTENDED) != 0)
        abort();
    added->pattern = pattern;
    added->next = all;
    all = added;
    return &added->regex;
}

/* That group of the text, or NULL when it does not have the format. */
static const char *match(const struct format *format, const char *text, int group)
{
    enum {
        LONGEST_MATCHED = 2048
    };
    size_t count = (size_t)group + 1;
    regmatch_t *groups = arena_alloc(count * sizeof *groups);
    if (strlen(text) > LONGEST_MATCHED || regexec(compiled(format->pattern), text, count, groups, 0) != 0)
        return NULL;
    regmatch_t kept = groups[group];
    return kept.rm_so < 0 ? "" : text_slice(text + kept.rm_so, (size_t)(kept.rm_eo - kept.rm_so));
}

static bool is_at_home(const char *arn, struct home home)
{
    const char *account = text_field(arn, ':', 4);
    return (!*home.region || text_equal(text_field(arn, ':', 3), home.region)) &&
           (!*home.function_account ||
            text_is_one_of(account, TEXTS(home.function_account, home.stack_account)));
}

static long count_characters(const char *text)
{
    long count = 0;
    for (; *text; text++)
        count += !utf8_is_continuation(*text);
    return count;
}

static struct scalar read_text(const struct property *row, const char *text, struct home home)
{
    const char *kept = row->format ? match(row->format, text, row->format->kept_group) : text;
    if (row->format && !kept)
        return must_be(row->format->expected, row, text);
    /* Cut down to its name, an ARN from elsewhere would quietly mean its namesake here. */
    if (strlen(kept) < strlen(text) && text_starts_with(text, "arn:") && !is_at_home(text, home))
        return must_be("in the provider's own region and account", row, text);
    if (row->max && count_characters(kept) > row->max)
        return (struct scalar){.mistake =
                                   text_format("is longer than the limit of %ld characters", row->max)};
    if (count_characters(kept) < row->min)
        return (struct scalar){.mistake =
                                   text_format("must have at least %s", text_count(row->min, "character"))};
    return (struct scalar){.value = json_string(kept)};
}

struct scalar scalar_read(const struct property *row, const cJSON *given, struct home home)
{
    if (cJSON_IsArray(given) || cJSON_IsObject(given))
        return (struct scalar){.mistake = text_format("must be a single value, not %s",
                                                      cJSON_IsArray(given) ? "a list" : "an object")};
    const char *text = as_text(row, given);
    if (row->flags & SECRET)
        secrets_add(text);
    if (text_contains(text, "{{resolve:"))
        return (struct scalar){.mistake = "holds {{resolve:...}}, which CloudFormation does not resolve for "
                                          "custom resources; pass the value as a NoEcho parameter"};
    if (row->type == PROPERTY_INTEGER)
        return read_integer(row, text_trim(text));
    if (row->type == PROPERTY_BOOLEAN)
        return read_boolean(row, text_trim(text));
    return row->choices ? read_choice(row, text) : read_text(row, text, home);
}

const char *scalar_parent(const struct property *row, const cJSON *given)
{
    if (!row->format || !row->format->parent || !cJSON_IsString(given))
        return "";
    return text_or(match(row->format, as_text(row, given), row->format->parent_group), "");
}

cJSON *scalar_coerce(const struct property *row, const cJSON *given)
{
    struct scalar scalar = scalar_read(row, given, (struct home){"", "", ""});
    if (scalar.value)
        return scalar.value;
    return row->type == PROPERTY_INTEGER ? cJSON_CreateNumber((double)json_int(given, "")) : json_copy(given);
}
