#include "example_event.h"

#include "cfn/scalar.h"
#include "target.h"

#define ELB "arn:aws:elasticloadbalancing:us-east-1:123456789012:"

static const struct home anywhere = {"", "", ""};

static cJSON *example_object(const struct property *table, long position);

/* The first that the row accepts. The position keeps a list's items apart. */
static cJSON *example_scalar(const struct property *row, long position)
{
    static const char *const stems[] = {
        "web",
        "10.0.0.",
        "8",
        "web:",
        ELB "listener/app/front/1/",
        ELB "loadbalancer/app/front/",
        ELB "targetgroup/web/",
    };
    if (row->choices)
        return json_string(text_is_one_of("forward", row->choices) ? "forward" : row->choices[0]);
    if (row->type == PROPERTY_BOOLEAN)
        return json_string("true");
    for (size_t i = 0; i < COUNT_OF(stems); i++) {
        cJSON *given = json_string(text_format("%s%ld", stems[i], position));
        if (scalar_read(row, given, anywhere).value)
            return given;
    }
    report_broken(text_format("one of the stems suits %s", row->name), __FILE__, __LINE__);
}

static cJSON *example_value(const struct property *row, long position)
{
    return row->members ? example_object(row->members, position) : example_scalar(row, position);
}

static cJSON *example_object(const struct property *table, long position)
{
    cJSON *object = json_object();
    for (const struct property *row = table; row->name; row++) {
        /* A forward action needs its target, though no table can say so. */
        if (!(row->flags & REQUIRED) && !text_equal(row->name, "TargetGroupArn"))
            continue;
        cJSON *value = row->min_items > 1 ? json_list() : example_value(row, position);
        for (long item = 1; row->min_items > 1 && item <= row->min_items; item++)
            json_push(value, example_value(row, item));
        json_set(object, row->name, value);
    }
    return object;
}

cJSON *example_event(const struct resource_type *type, const char *request_type, const char *id)
{
    cJSON *event = json_of("RequestType", request_type, "ResourceType", type->name, "PhysicalResourceId", id,
                           "ResponseURL", "https://responses.example/?signature", "RequestId", "request-1",
                           "StackId", "arn:aws:cloudformation:us-east-1:123456789012:stack/shop/1f0e",
                           "LogicalResourceId", "Thing");
    const cJSON *properties = json_set(event, "ResourceProperties", example_object(type->properties, 1));
    const struct error *mistake = validate(type, properties, anywhere).error;
    if (mistake)
        report_broken(text_format("the example of %s is valid. %s", type->name, mistake->message), __FILE__,
                      __LINE__);
    if (text_equal(request_type, "Update"))
        json_set(event, "OldResourceProperties", properties);
    return event;
}

const struct resource_type *type_chosen_by(char byte)
{
    size_t count = 1;
    while (resource_types[count])
        count++;
    return resource_types[(unsigned char)(byte - '0') % count];
}
