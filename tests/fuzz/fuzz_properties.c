/* The input is JSON, read as every type's properties and as what AWS describes. */
#include "aws/query.h"
#include "cfn/validation.h"
#include "target.h"

static const struct home home = {"us-east-1", "123456789012", "123456789012"};

static void require_same(const cJSON *one, const cJSON *other)
{
    require(text_equal(json_print(one), json_print(other)));
}

static void check_validation(const struct resource_type *type, const cJSON *given)
{
    struct validated first = validate(type, given, home);
    require(cJSON_IsObject(first.properties));
    if (first.error) {
        require(is_utf8(first.error->message));
        return;
    }
    require(!text_contains(json_print(first.properties), "\"{{resolve:"));

    /* Otherwise an Update would see a difference between a template and what was made from it. */
    struct validated second = validate(type, first.properties, home);
    require(!second.error);
    require_same(first.properties, second.properties);
    require_same(first.properties, schema_absorb(type->properties, first.properties));
}

static void check_mapping(const struct property *table, const cJSON *described)
{
    const cJSON *absorbed = schema_absorb(table, described);
    require(cJSON_IsObject(absorbed));
    require(is_utf8(json_print(schema_to_api(table, absorbed, API_LOWER_CAMEL))));
    require(!strpbrk(query_encode("Modify", "1", schema_to_api(table, absorbed, API_QUERY)), " \n#?"));
}

void fuzz(const char *input, size_t length)
{
    (void)length;
    const cJSON *given = json_parse(input);
    for (const struct resource_type *const *type = resource_types; given && *type; type++) {
        check_validation(*type, given);
        check_mapping((*type)->properties, given);
    }
}
