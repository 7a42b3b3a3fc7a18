#include "resources/common/shared_properties.h"

const struct property service_properties[] = {
    {"ClusterName", PROPERTY_TEXT, REQUIRED, .max = 255, .format = &cluster_format, .doc = "The cluster"},
    {"ServiceName", PROPERTY_TEXT, REQUIRED, .max = 255, .format = &service_format, .doc = "The service"},
    {0},
};

struct service_ref service_named_in(const cJSON *object)
{
    return (struct service_ref){json_text(object, "ClusterName"), json_text(object, "ServiceName")};
}

struct group_ref group_named_in(const cJSON *properties)
{
    return (struct group_ref){json_text(properties, "ApplicationName"),
                              json_text(properties, "DeploymentGroupName")};
}

const struct property tag_properties[] = {
    {"Key", PROPERTY_TEXT, REQUIRED, .max = 128, .doc = "Not starting with `aws:` or `cfn-bluegreen:`"},
    {"Value", PROPERTY_TEXT, VERBATIM, .max = 256, .fallback = "", .doc = "The tag's value"},
    {0},
};

void tags_check(const cJSON *properties, struct mistakes *mistakes)
{
    const cJSON *tags = json_get(properties, "Tags");
    json_each(tag, tags) {
        const char *key = json_text(tag, "Key");
        if (text_starts_with(key, OUR_TAG("")) || text_starts_with(key, "aws:"))
            mistakes_add(mistakes, "Tags", "cannot have the key '%s', whose prefix is reserved", key);
        if (*key && json_find(tags, "Key", key) != tag)
            mistakes_add(mistakes, "Tags", "has the key '%s' twice", key);
    }
}

enum check_mode check_mode_named(const char *choice)
{
    if (text_equal(choice, "Off"))
        return CHECK_OFF;
    if (text_equal(choice, "Warn"))
        return CHECK_WARN;
    if (text_equal(choice, "Strict"))
        return CHECK_STRICT;
    return CHECK_FAIL;
}
