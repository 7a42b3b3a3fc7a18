/* Custom::BlueGreenListenerRule. */
#include "resources/listener/actions.h"
#include "resources/listener/removal.h"
#include "resources/listener/routing.h"
#include "resources/types.h"
#include "services/routes.h"

/* clang-format off */
#define VALUES {"Values", PROPERTY_TEXT, LIST, .max_items = 100, .doc = "Any one of them matches"}
#define REGEX_VALUES \
    {"RegexValues", PROPERTY_TEXT, LIST | VERBATIM, .max_items = 100, .doc = "The same, as regular expressions"}
/* clang-format on */

static const struct property patterns[] = {VALUES, REGEX_VALUES, {0}};
static const struct property methods[] = {VALUES, {0}};

static const struct property header[] = {
    {"HttpHeaderName", PROPERTY_TEXT, REQUIRED, .doc = "The header"},
    VALUES,
    REGEX_VALUES,
    {0},
};

static const struct property source_ip[] = {
    VALUES,
    {"IpAddressType", PROPERTY_TEXT, .choices = TEXTS("ipv4", "ipv6"),
     .doc = "For a dual-stack Network Load Balancer"},
    {0},
};

static const struct property query_pair[] = {
    {"Key", PROPERTY_TEXT, .doc = "Left out, any key matches"},
    {"Value", PROPERTY_TEXT, REQUIRED, .doc = "The parameter's value"},
    {0},
};

static const struct property query[] = {
    {"Values", PROPERTY_OBJECT, REQUIRED | LIST, .max_items = 100, .members = query_pair,
     .doc = "Any one of them matches"},
    {0},
};

static const struct property condition[] = {
    {"Field", PROPERTY_TEXT, REQUIRED,
     .choices = TEXTS("host-header", "path-pattern", "http-header", "http-request-method", "query-string",
                      "source-ip"),
     .doc = "What is matched"},
    VALUES,
    REGEX_VALUES,
    {"HostHeaderConfig", PROPERTY_OBJECT, .members = patterns, .doc = "For `host-header`"},
    {"PathPatternConfig", PROPERTY_OBJECT, .members = patterns, .doc = "For `path-pattern`"},
    {"HttpHeaderConfig", PROPERTY_OBJECT, .members = header, .doc = "For `http-header`"},
    {"HttpRequestMethodConfig", PROPERTY_OBJECT, .members = methods, .doc = "For `http-request-method`"},
    {"QueryStringConfig", PROPERTY_OBJECT, .members = query, .doc = "For `query-string`"},
    {"SourceIpConfig", PROPERTY_OBJECT, .members = source_ip, .doc = "For `source-ip`"},
    {0},
};

static const struct property rewrite[] = {
    {"Regex", PROPERTY_TEXT, REQUIRED | VERBATIM, .doc = "What is replaced"},
    {"Replace", PROPERTY_TEXT, REQUIRED | VERBATIM | MAY_BE_EMPTY, .doc = "What replaces it"},
    {0},
};

static const struct property rewrites[] = {
    {"Rewrites", PROPERTY_OBJECT, REQUIRED | LIST, .max_items = 10, .members = rewrite,
     .doc = "The replacements"},
    {0},
};

static const struct property transform[] = {
    {"Type", PROPERTY_TEXT, REQUIRED, .choices = TEXTS("host-header-rewrite", "url-rewrite"),
     .doc = "What is rewritten"},
    {"HostHeaderRewriteConfig", PROPERTY_OBJECT, .members = rewrites, .doc = "For `host-header-rewrite`"},
    {"UrlRewriteConfig", PROPERTY_OBJECT, .members = rewrites, .doc = "For `url-rewrite`"},
    {0},
};

static const struct property properties[] = {
    {"ListenerArn", PROPERTY_TEXT, REQUIRED, .format = &listener_format,
     .doc = "Another one is a replacement"},
    {"Priority", PROPERTY_INTEGER, REQUIRED, .min = 1, .max = 50000,
     .doc = "The lowest number is tried first"},
    {"Conditions", PROPERTY_OBJECT, REQUIRED | LIST, .max_items = 100, .members = condition,
     .doc = "All must match. AWS allows a rule five values in all"},
    ACTIONS_PROPERTY("Actions"),
    {"Transforms", PROPERTY_OBJECT, LIST, .max_items = 2, .members = transform,
     .doc = "Rewrites of the request"},
    ROUTING_PROPERTIES("the rule with this priority, if it forwards to the pair"),
    {0},
};

static const struct attribute attributes[] = {
    {"RuleArn", "The rule's ARN"},
    {"IsDefault", "Always `false`"},
    LIVE_AND_IDLE_ATTRIBUTES,
    {0},
};

/* A host or path condition has a short and a long form. AWS describes both, and takes only one. */
static const char *long_form_of(const cJSON *given)
{
    if (json_is(given, "Field", "host-header"))
        return "HostHeaderConfig";
    if (json_is(given, "Field", "path-pattern"))
        return "PathPatternConfig";
    return NULL;
}

static cJSON *settings_of(const cJSON *rule)
{
    cJSON *settings = schema_to_api(properties, rule, API_QUERY);
    json_each_editable(each, json_get(settings, "Conditions")) {
        const char *long_form = long_form_of(each);
        if (long_form && !json_get(each, long_form))
            json_set(each, long_form, schema_absorb(patterns, each));
        json_set(each, "Values", NULL);
        json_set(each, "RegexValues", NULL);
    }
    return settings;
}

/* Rewrites are the one list here whose order matters. */
static cJSON *comparable_transforms(const cJSON *settings)
{
    cJSON *transforms = json_copy(json_get(settings, "Transforms"));
    json_each_editable(each, transforms)
        json_each_editable(config, each) {
            long position = 0;
            json_each_editable(item, json_edit(config, "Rewrites"))
                json_set_int(item, "Position", position++);
        }
    return transforms;
}

static cJSON *changed_settings(const cJSON *given, const cJSON *rule)
{
    const cJSON *wanted = settings_of(given);
    const cJSON *current = settings_of(schema_absorb(properties, rule));
    cJSON *changes = json_object();
    if (!json_alike(json_get(wanted, "Conditions"), json_get(current, "Conditions")))
        json_set(changes, "Conditions", json_get(wanted, "Conditions"));
    if (!json_alike(comparable_transforms(wanted), comparable_transforms(current)))
        json_set(changes, "Transforms", json_get(wanted, "Transforms"));
    if (json_get(current, "Transforms") && !json_get(wanted, "Transforms"))
        json_set_flag(changes, "ResetTransforms", true);
    return changes;
}

/* It goes first, so that new conditions never apply at a priority that the rule then fails to leave. */
static const struct error *update_priority(struct request *req, const cJSON *rule)
{
    long priority = json_int(req->properties, "Priority");
    if (priority == json_int(rule, "Priority"))
        return NULL;
    return rule_set_priority(req->aws, json_text(rule, "RuleArn"), priority);
}

static struct reply create(struct request *req, cJSON *input)
{
    json_each(setting, settings_of(req->properties))
        json_set(input, setting->string, setting);
    return reply_part(elb(req->aws, "CreateRule", input), "Rules.0");
}

static const struct error *add_attributes(struct aws *aws, const char *arn, cJSON *values)
{
    (void)aws;
    (void)arn;
    json_set_text(values, "IsDefault", "false");
    return NULL;
}

static const struct route_kind kind = {
    .noun = "rule",
    .arn_member = "RuleArn",
    .actions_member = "Actions",
    .parent_member = "ListenerArn",
    .slot_member = "Priority",
    .slot_taken_code = "PriorityInUse",
    .is_arn = is_rule_arn,
    .parent_of = listener_of,
    .describe = rule_describe,
    .list = routes_of_listener,
    .create = create,
    .changed_settings = changed_settings,
    .update_first = update_priority,
    .add_attributes = add_attributes,
};

static void check(const cJSON *given, struct mistakes *mistakes)
{
    routing_check(&kind, given, mistakes);
    long position = 0;
    json_each(each, json_get(given, "Conditions")) {
        const char *path = text_format("Conditions[%ld]", position++);
        const char *long_form = long_form_of(each);
        bool has_own_values = json_get(each, "Values") || json_get(each, "RegexValues");
        if (!json_get(each, "Field") || !has_own_values)
            continue;
        if (!long_form)
            mistakes_add(mistakes, path,
                         "cannot have values of its own for Field %s; they go in that field's config",
                         json_text(each, "Field"));
        else if (json_get(each, long_form))
            mistakes_add(mistakes, path, "has both values of its own and %s; give one of them", long_form);
    }
}

static struct progress apply(struct request *req)
{
    return routing_apply(req, &kind);
}

static struct progress remove_rule(struct request *req)
{
    return route_remove(req, &kind);
}

static cJSON *attributes_as_they_are(struct request *req)
{
    return routing_attributes_as_they_are(req, &kind);
}

const struct resource_type listener_rule_type = {
    .name = "Custom::BlueGreenListenerRule",
    .ref = "the rule's ARN",
    .properties = properties,
    .attributes = attributes,
    .check = check,
    .apply = apply,
    .remove = remove_rule,
    .undo = confirm_written_routes,
    .if_rollback_gives_up = "The rollback left the rule as it is.",
    .attributes_as_they_are = attributes_as_they_are,
};
