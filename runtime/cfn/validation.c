#include "cfn/validation.h"

#include "base/arena.h"
#include "cfn/scalar.h"
#include "suggestion.h"

enum {
    MOST_MISTAKES_SHOWN = 40,
    LONGEST_NAME_SHOWN = 80
};

struct reading {
    struct mistakes mistakes;
    struct home home;
    bool from_aws; /* take what is there, and find no fault */
};

static cJSON *read_object(struct reading *reading, const struct property *table, const cJSON *given,
                          const char *path);

void mistakes_add(struct mistakes *mistakes, const char *path, const char *format, ...)
{
    if (++mistakes->count > MOST_MISTAKES_SHOWN)
        return;
    va_list arguments;
    va_start(arguments, format);
    const char *mistake = text_vformat(format, arguments);
    va_end(arguments);
    const char *stop = *text_after_last(mistake, '?') ? "." : "";
    buffer_add_item(&mistakes->text, " ", text_format("%s %s%s", path, mistake, stop));
}

/* A template's way to leave something out: "", or a list or object that holds nothing else. */
static bool is_blank(const cJSON *given)
{
    json_each(item, given)
        if (!is_blank(item))
            return false;
    return !cJSON_IsNumber(given) && !cJSON_IsBool(given) && !*text_trim(json_text(given, ""));
}

static bool is_absent(const struct property *row, const cJSON *given)
{
    if (row->flags & MAY_BE_EMPTY)
        return !json_get(given, "") || (row->flags & LIST && cJSON_IsString(given) && is_blank(given));
    if (row->flags & VERBATIM && cJSON_IsString(given))
        return json_is_empty(given);
    return is_blank(given);
}

/* Where an empty list is an order to remove everything, {Id: ""} is a mistake rather than a way to say so. */
static bool is_absent_item(const struct property *row, const cJSON *item)
{
    bool has_members = cJSON_IsObject(item) && json_count(item, "") > 0;
    return is_blank(item) && !(row->flags & MAY_BE_EMPTY && has_members);
}

static const char *member_path(const char *path, const char *name)
{
    return text_format("%s%s%s", path, *path ? "." : "", text_shorten(name, LONGEST_NAME_SHOWN));
}

static cJSON *read_scalar(struct reading *reading, const struct property *row, const cJSON *given,
                          const char *path)
{
    if (reading->from_aws)
        return scalar_coerce(row, given);
    struct scalar scalar = scalar_read(row, given, reading->home);
    if (scalar.mistake)
        mistakes_add(&reading->mistakes, path, "%s", scalar.mistake);
    return scalar.value;
}

static bool is_too_many(const struct property *row, long count)
{
    return row->max_items && count > row->max_items;
}

static cJSON *read_map(struct reading *reading, const struct property *row, const cJSON *given,
                       const char *path)
{
    cJSON *map = json_object();
    if (reading->from_aws) {
        json_each(entry, json_get(given, "entry"))
            json_set(map, json_text(entry, "key"), json_get(entry, "value"));
    } else if (is_too_many(row, json_count(given, ""))) {
        mistakes_add(&reading->mistakes, path, "has more than the limit of %ld entries", row->max_items);
    } else {
        json_each(entry, given) {
            if (json_member(map, entry->string))
                mistakes_add(&reading->mistakes, member_path(path, entry->string), "is given twice");
            if (!is_absent(row, entry))
                json_set(map, entry->string,
                         read_scalar(reading, row, entry, member_path(path, entry->string)));
        }
    }
    return map;
}

static cJSON *read_one(struct reading *reading, const struct property *row, const cJSON *given,
                       const char *path)
{
    if (row->type != PROPERTY_OBJECT && row->type != PROPERTY_MAP)
        return read_scalar(reading, row, given, path);
    if (!cJSON_IsObject(given)) {
        mistakes_add(&reading->mistakes, path, "must be an object with named members");
        return NULL;
    }
    return row->type == PROPERTY_MAP ? read_map(reading, row, given, path)
                                     : read_object(reading, row->members, given, path);
}

static bool has_right_count(struct reading *reading, const struct property *row, long count, const char *path)
{
    if (reading->from_aws || (count >= row->min_items && !is_too_many(row, count)))
        return true;
    const char *advice = "";
    if (row->if_too_many && is_too_many(row, count))
        advice = text_format(". %s", row->if_too_many);
    if (row->min_items == row->max_items)
        mistakes_add(&reading->mistakes, path, "must have exactly %s, not %ld%s",
                     text_count(row->max_items, "item"), count, advice);
    else if (count < row->min_items)
        mistakes_add(&reading->mistakes, path, "must have at least %s, not %ld",
                     text_count(row->min_items, "item"), count);
    else
        mistakes_add(&reading->mistakes, path, "has %ld items; the limit is %ld%s", count, row->max_items,
                     advice);
    return false;
}

static cJSON *read_list(struct reading *reading, const struct property *row, const cJSON *given,
                        const char *path)
{
    const cJSON *items = cJSON_IsArray(given) ? given : json_list_of(given);
    long count = 0;
    json_each(item, items)
        count += !is_absent_item(row, item);
    /* A miscounted list is still read for its other mistakes, unless that could take long. */
    bool is_usable = has_right_count(reading, row, count, path);
    if (!is_usable && count > MOST_MISTAKES_SHOWN)
        return NULL;

    cJSON *list = json_list();
    long position = 0;
    json_each(item, items) {
        if (!is_absent_item(row, item))
            cJSON_AddItemToArray(list, read_one(reading, row, item, text_format("%s[%ld]", path, position)));
        position++;
    }
    return is_usable ? list : NULL;
}

static cJSON *read_absent(struct reading *reading, const struct property *row, const char *path)
{
    if (row->flags & REQUIRED)
        mistakes_add(&reading->mistakes, path, "is required");
    if (!row->fallback)
        return NULL;
    if (row->type == PROPERTY_OBJECT)
        return read_object(reading, row->members, NULL, path);
    return scalar_coerce(row, json_string(row->fallback));
}

static cJSON *read_property(struct reading *reading, const struct property *row, const cJSON *given,
                            const char *path)
{
    if (is_absent(row, given))
        return read_absent(reading, row, path);
    if (row->type == PROPERTY_REFUSED) {
        if (!cJSON_IsFalse(given) && !text_equal_any_case(text_trim(json_text(given, "")), "false"))
            mistakes_add(&reading->mistakes, path, "cannot be used: %s", row->doc);
        return NULL;
    }
    if (row->flags & LIST)
        return read_list(reading, row, given, path);
    cJSON *value = read_one(reading, row, given, path);
    /* An object that only switches off what is refused says nothing, and so counts as absent. */
    if (row->type == PROPERTY_OBJECT && !row->fallback && json_is_empty(value))
        return NULL;
    return value;
}

static const struct property *row_named(const struct property *table, const char *name)
{
    for (const char *trimmed = text_trim(name); table->name; table++)
        if (text_equal_any_case(table->name, trimmed))
            return table;
    return NULL;
}

/* The name is right, but belongs inside another property. */
static const char *suggest_one_level_down(const struct property *table, const char *name)
{
    for (; table->name; table++)
        for (const struct property *member = table->members; member && member->name; member++)
            if (text_equal_any_case(member->name, name))
                return text_format(". Did you mean %s.%s?", table->name, member->name);
    return NULL;
}

static void report_unknown(struct reading *reading, const struct property *table, const char *name,
                           const char *path)
{
    bool is_cloudformations =
        text_equal_any_case(name, "ServiceToken") || text_equal_any_case(name, "ServiceTimeout");
    if (reading->from_aws || (is_cloudformations && !*path))
        return;
    if (reading->mistakes.count >= MOST_MISTAKES_SHOWN) {
        reading->mistakes.count++;
        return;
    }
    cJSON *names = json_list();
    for (const struct property *row = table; row->name; row++)
        if (row->type != PROPERTY_REFUSED)
            json_push_text(names, row->name);
    mistakes_add(&reading->mistakes, member_path(path, name), "is not a known property%s",
                 text_or(suggest_one_level_down(table, name), suggest_nearest(name, names)));
}

/* Cut down to its name, an ARN from another cluster or application would quietly mean its namesake. */
static void check_parent(struct reading *reading, const struct property *row, const cJSON *given,
                         const cJSON *siblings, const char *path)
{
    const char *parent = reading->from_aws ? "" : scalar_parent(row, given);
    const char *named = *parent ? json_text(siblings, row->format->parent) : "";
    if (*named && !text_equal(named, parent))
        mistakes_add(&reading->mistakes, member_path(path, row->name), "is an ARN in %s, but %s is %s",
                     parent, row->format->parent, named);
}

static cJSON *read_object(struct reading *reading, const struct property *table, const cJSON *given,
                          const char *path)
{
    size_t rows = 0;
    while (table[rows].name)
        rows++;
    const cJSON **values = arena_alloc(rows * sizeof(const cJSON *));
    json_each(member, given) {
        const struct property *row = row_named(table, member->string);
        if (!row)
            report_unknown(reading, table, member->string, path);
        else if (values[row - table])
            mistakes_add(&reading->mistakes, member_path(path, row->name), "is given twice");
        else
            values[row - table] = member;
    }

    cJSON *object = json_object();
    for (const struct property *row = table; row->name; row++)
        cJSON_AddItemToObject(object, row->name,
                              read_property(reading, row, values[row - table], member_path(path, row->name)));
    for (const struct property *row = table; row->name; row++)
        check_parent(reading, row, values[row - table], object, path);
    return object;
}

cJSON *schema_absorb(const struct property *table, const cJSON *described)
{
    return read_object(&(struct reading){.from_aws = true}, table,
                       cJSON_IsObject(described) ? described : NULL, "");
}

struct validated validate(const struct resource_type *type, const cJSON *given, struct home home)
{
    struct reading reading = {.home = home};
    if (!cJSON_IsObject(given) && !is_blank(given))
        mistakes_add(&reading.mistakes, "ResourceProperties", "must be an object with named members");
    cJSON *properties = read_object(&reading, type->properties, cJSON_IsObject(given) ? given : NULL, "");
    if (type->check)
        type->check(properties, &reading.mistakes);

    long count = reading.mistakes.count;
    if (count == 0)
        return (struct validated){properties, NULL};
    const char *rest =
        count > MOST_MISTAKES_SHOWN ? text_format(" And %ld more.", count - MOST_MISTAKES_SHOWN) : "";
    return (struct validated){
        properties, error_new("Invalid properties: %s%s", buffer_text(&reading.mistakes.text), rest)};
}
