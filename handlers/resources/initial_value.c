/* Custom::InitialValue: keeps the value that it was created with. The physical id is its only storage. */
#include <string.h>

#include "resources/types.h"

enum {
    LONGEST_VALUE = 1000
};

/* The control characters other than the tab and the line ends. */
#define UNFIT_FOR_XML                                  \
    "\x01\x02\x03\x04\x05\x06\x07\x08\x0b\x0c\x0e\x0f" \
    "\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f"

static const struct property properties[] = {
    {"Value", PROPERTY_TEXT, REQUIRED | VERBATIM | MAY_BE_EMPTY,
     .doc = "From 1 to 1,000 bytes, counted as JSON escapes them. Later changes are ignored"},
    {0},
};

static const struct attribute attributes[] = {
    {"Value", "The value that the resource was created with"},
    {0},
};

static struct progress apply(struct request *req)
{
    if (req->type == REQUEST_UPDATE)
        return done_with(req, req->id, json_of("Value", req->id));

    const char *value = json_text(req->properties, "Value");
    size_t size = strlen(json_print(json_string(value))) - strlen("\"\"");
    if (size < 1 || size > LONGEST_VALUE)
        return failed(error_new(
            "Value must be from 1 to 1,000 bytes, counted as JSON escapes them; it has %zu.", size));
    if (value[strcspn(value, UNFIT_FOR_XML)])
        return failed(error_new("Value has a control character. It becomes the physical id, where that would "
                                "keep CloudFormation from listing the stack's events."));
    return done_with(req, value, json_of("Value", value));
}

static struct progress forget(struct request *req)
{
    (void)req;
    return done();
}

const struct resource_type initial_value_type = {
    .name = "Custom::InitialValue",
    .ref = "the value that the resource was created with",
    .properties = properties,
    .attributes = attributes,
    .is_offline = true,
    .apply = apply,
    .remove = forget,
};
