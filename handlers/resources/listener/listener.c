/* Custom::BlueGreenListener. */
#include "resources/listener/actions.h"
#include "resources/listener/removal.h"
#include "resources/listener/routing.h"
#include "resources/types.h"
#include "services/routes.h"

#define DEFAULT_SSL_POLICY "ELBSecurityPolicy-2016-08"

static const struct property certificate[] = {
    {"CertificateArn", PROPERTY_TEXT, REQUIRED, .format = &any_arn_format, .doc = "In ACM or IAM"},
    {0},
};

static const struct property mutual_authentication[] = {
    {"Mode", PROPERTY_TEXT, .fallback = "off", .choices = TEXTS("off", "passthrough", "verify"),
     .doc = "What is done with a client's certificate"},
    {"TrustStoreArn", PROPERTY_TEXT, .format = &any_arn_format, .doc = "For `verify`"},
    {"IgnoreClientCertificateExpiry", PROPERTY_BOOLEAN, .doc = "For `verify`"},
    {"AdvertiseTrustStoreCaNames", PROPERTY_TEXT, .choices = TEXTS("on", "off"), .doc = "For `verify`"},
    {0},
};

static const struct property listener_attribute[] = {
    {"Key", PROPERTY_TEXT, REQUIRED, .max = 256, .doc = "Such as `tcp.idle_timeout.seconds`"},
    {"Value", PROPERTY_TEXT, .fallback = "", .doc = "The attribute's value"},
    {0},
};

static const struct property properties[] = {
    {"LoadBalancerArn", PROPERTY_TEXT, REQUIRED, .format = &load_balancer_format,
     .doc = "Another one is a replacement, and needs another pair"},
    {"Port", PROPERTY_INTEGER, REQUIRED, .min = 1, .max = 65535, .doc = "Where clients connect"},
    {"Protocol", PROPERTY_TEXT, REQUIRED,
     .choices = TEXTS("HTTP", "HTTPS", "TCP", "TLS", "UDP", "TCP_UDP", "QUIC", "TCP_QUIC"),
     .doc = "What clients speak"},
    ACTIONS_PROPERTY("DefaultActions"),
    {"Certificates", PROPERTY_OBJECT, LIST, .min_items = 1, .max_items = 1, .members = certificate,
     .doc = "The default certificate; more are a native `ListenerCertificate`"},
    {"SslPolicy", PROPERTY_TEXT, .doc = "For HTTPS and TLS; by default `" DEFAULT_SSL_POLICY "`"},
    {"AlpnPolicy", PROPERTY_TEXT, LIST, .min_items = 1, .max_items = 1,
     .choices = TEXTS("HTTP1Only", "HTTP2Only", "HTTP2Optional", "HTTP2Preferred", "None"), .doc = "For TLS"},
    {"MutualAuthentication", PROPERTY_OBJECT, .members = mutual_authentication,
     .doc = "Client certificates, for HTTPS"},
    {"ListenerAttributes", PROPERTY_OBJECT, LIST | LOCAL, .max_items = 50, .members = listener_attribute,
     .doc = "Not for TLS or UDP. A removed one goes back to its default"},
    ROUTING_PROPERTIES("the listener on this port, if it forwards to the pair"),
    {0},
};

static const struct attribute attributes[] = {
    {"ListenerArn", "The listener's ARN"},
    {"DefaultRuleArn", "What ECS's own blue/green takes as `ProductionListenerRule` or `TestListenerRule`: "
                       "the ARN of the default rule, or on a Network Load Balancer of the listener"},
    LIVE_AND_IDLE_ATTRIBUTES,
    {0},
};

static bool is_encrypted(const cJSON *listener)
{
    return text_is_one_of(json_text(listener, "Protocol"), TEXTS("HTTPS", "TLS"));
}

static void set_default(cJSON *object, const char *name, const cJSON *value)
{
    if (!json_get(object, name))
        json_set(object, name, value);
}

/* With every default spelled out, since a member that is left out of a request keeps its value. */
static cJSON *full_settings(const cJSON *listener)
{
    cJSON *settings = schema_to_api(properties, listener, API_QUERY);
    if (is_encrypted(listener))
        set_default(settings, "SslPolicy", json_string(DEFAULT_SSL_POLICY));
    if (json_is(listener, "Protocol", "TLS"))
        set_default(settings, "AlpnPolicy", json_list_of(json_string("None")));
    if (json_is(listener, "Protocol", "HTTPS") &&
        text_equal(text_or(json_text(listener, "MutualAuthentication.Mode"), "off"), "off"))
        json_set(settings, "MutualAuthentication", json_of("Mode", "off"));
    if (json_is(listener, "MutualAuthentication.Mode", "verify")) {
        set_default(json_edit(settings, "MutualAuthentication"), "IgnoreClientCertificateExpiry",
                    cJSON_CreateFalse());
        set_default(json_edit(settings, "MutualAuthentication"), "AdvertiseTrustStoreCaNames",
                    json_string("off"));
    }
    return settings;
}

static cJSON *changed_settings(const cJSON *wanted, const cJSON *described)
{
    const cJSON *current = full_settings(schema_absorb(properties, described));
    cJSON *changes = json_object();
    json_each(setting, full_settings(wanted))
        if (!json_alike(setting, json_get(current, setting->string)))
            json_set(changes, setting->string, setting);
    return changes;
}

static const char *attribute_default(const char *key)
{
    if (text_equal(key, "tcp.idle_timeout.seconds"))
        return "350";
    if (text_equal(key, "routing.http.response.server.enabled"))
        return "true";
    return "";
}

static bool has_attributes(const cJSON *listener)
{
    return !text_is_one_of(json_text(listener, "Protocol"), TEXTS("TLS", "UDP"));
}

static const struct error *write_attributes(struct request *req, const cJSON *listener)
{
    const char *arn = json_text(listener, "ListenerArn");
    const cJSON *wanted = json_get(req->properties, "ListenerAttributes");
    const cJSON *old = json_get(req->old_properties, "ListenerAttributes");
    if (!wanted && !old)
        return NULL;
    struct reply current =
        reply_part(elb(req->aws, "DescribeListenerAttributes", json_of("ListenerArn", arn)), "Attributes");

    cJSON *changes = json_list();
    json_each(attribute, wanted)
        if (!json_is(json_find(current.body, "Key", json_text(attribute, "Key")), "Value",
                     json_text(attribute, "Value")))
            json_push(changes, attribute);
    json_each(attribute, current.body) {
        const char *key = json_text(attribute, "Key");
        bool was_removed = json_find(old, "Key", key) && !json_find(wanted, "Key", key);
        if (was_removed && !text_equal(json_text(attribute, "Value"), attribute_default(key)))
            json_push(changes, json_of("Key", key, "Value", attribute_default(key)));
    }
    if (current.error || json_is_empty(changes))
        return current.error;
    cJSON *input = json_of("ListenerArn", arn);
    json_set(input, "Attributes", changes);
    return elb(req->aws, "ModifyListenerAttributes", input).error;
}

/* Once the listener has a protocol without attributes, the old ones can no longer be reset. */
static const struct error *reset_attributes_in_time(struct request *req, const cJSON *listener)
{
    if (!has_attributes(listener) || has_attributes(req->properties))
        return NULL;
    return write_attributes(req, listener);
}

static const struct error *update_attributes(struct request *req, const cJSON *listener)
{
    if (!has_attributes(req->properties))
        return NULL;
    return write_attributes(req, listener);
}

static struct reply create(struct request *req, cJSON *input)
{
    json_each(setting, schema_to_api(properties, req->properties, API_QUERY))
        json_set(input, setting->string, setting);
    if (is_encrypted(req->properties))
        set_default(input, "SslPolicy", json_string(DEFAULT_SSL_POLICY));
    return reply_part(elb(req->aws, "CreateListener", input), "Listeners.0");
}

static const struct error *add_attributes(struct aws *aws, const char *arn, cJSON *values)
{
    if (is_on_network_load_balancer(arn)) {
        json_set_text(values, "DefaultRuleArn", arn);
        return NULL;
    }
    struct reply routes = routes_of_listener(aws, arn);
    json_set_text(values, "DefaultRuleArn",
                  json_text(json_find(routes.body, "IsDefault", "true"), "RuleArn"));
    return routes.error;
}

static const struct route_kind kind = {
    .noun = "listener",
    .arn_member = "ListenerArn",
    .actions_member = "DefaultActions",
    .parent_member = "LoadBalancerArn",
    .slot_member = "Port",
    .slot_taken_code = "DuplicateListener",
    .is_arn = is_listener_arn,
    .parent_of = load_balancer_of,
    .describe = listener_describe,
    .list = listeners_of_load_balancer,
    .create = create,
    .changed_settings = changed_settings,
    .update_first = reset_attributes_in_time,
    .update_last = update_attributes,
    .add_attributes = add_attributes,
};

static void check(const cJSON *given, struct mistakes *mistakes)
{
    routing_check(&kind, given, mistakes);
    if (is_encrypted(given) && !json_get(given, "Certificates"))
        mistakes_add(mistakes, "Certificates", "is required for Protocol %s", json_text(given, "Protocol"));
    if (!has_attributes(given) && json_get(given, "ListenerAttributes"))
        mistakes_add(mistakes, "ListenerAttributes", "cannot be used with Protocol %s, which has none",
                     json_text(given, "Protocol"));
}

static struct progress apply(struct request *req)
{
    return routing_apply(req, &kind);
}

static struct progress remove_listener(struct request *req)
{
    return route_remove(req, &kind);
}

static cJSON *attributes_as_they_are(struct request *req)
{
    return routing_attributes_as_they_are(req, &kind);
}

const struct resource_type listener_type = {
    .name = "Custom::BlueGreenListener",
    .ref = "the listener's ARN",
    .properties = properties,
    .attributes = attributes,
    .check = check,
    .apply = apply,
    .remove = remove_listener,
    .undo = confirm_written_routes,
    .if_rollback_gives_up = "The rollback left the listener as it is.",
    .attributes_as_they_are = attributes_as_they_are,
};
