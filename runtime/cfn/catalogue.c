#include "cfn/catalogue.h"

#include "suggestion.h"

const struct resource_type *catalogue_find(const struct resource_type *const *types, const char *name)
{
    while (*types && !text_equal_any_case((*types)->name, text_trim(name)))
        types++;
    return *types;
}

const struct error *catalogue_unknown(const struct resource_type *const *types, const char *name)
{
    cJSON *names = json_list();
    for (; *types; types++)
        json_push_text(names, (*types)->name);
    return error_new("cfn-bluegreen " CFN_BLUEGREEN_VERSION " has no resource type '%s'%s",
                     text_shorten(name, 100), suggest_nearest(name, names));
}

static cJSON *describe_table(const struct property *table);

static cJSON *describe_row(const struct property *row)
{
    static const char *const types[] = {"text", "integer", "boolean", "object", "map", "refused"};
    cJSON *described =
        json_of("name", row->name, "type", types[row->type], "doc", row->doc, "default", row->fallback);
    json_set_flag(described, "required", row->flags & REQUIRED);
    json_set_flag(described, "list", row->flags & LIST);
    json_set_flag(described, "mayBeEmpty", row->flags & MAY_BE_EMPTY);
    json_set_flag(described, "verbatim", row->flags & VERBATIM);
    json_set_int(described, "min", row->min);
    json_set_int(described, "max", row->max);
    json_set_int(described, "minItems", row->min_items);
    json_set_int(described, "maxItems", row->max_items);
    if (row->format)
        json_set(described, "format",
                 json_of("expected", row->format->expected, "pattern", row->format->pattern));
    if (row->members)
        json_set(described, "members", describe_table(row->members));

    cJSON *choices = row->choices ? json_set(described, "choices", json_list()) : NULL;
    for (const char *const *choice = row->choices; choice && *choice; choice++)
        json_push_text(choices, *choice);
    return described;
}

static cJSON *describe_table(const struct property *table)
{
    cJSON *rows = json_list();
    for (; table->name; table++)
        json_push(rows, describe_row(table));
    return rows;
}

static cJSON *describe_attributes(const struct resource_type *type)
{
    cJSON *attributes = json_list();
    for (const struct attribute *attribute = type->attributes; attribute->name; attribute++)
        json_push(attributes, json_of("name", attribute->name, "doc", attribute->doc));
    if (!type->is_offline)
        json_push(attributes,
                  json_of("name", "Warnings", "doc", "The last event's warnings; empty when it had none"));
    return attributes;
}

cJSON *catalogue_describe(const struct resource_type *const *types)
{
    cJSON *catalogue = json_list();
    for (; *types; types++) {
        cJSON *type = json_push(catalogue, json_of("name", (*types)->name, "ref", (*types)->ref));
        json_set(type, "properties", describe_table((*types)->properties));
        json_set(type, "attributes", describe_attributes(*types));
    }
    return catalogue;
}
