/* The defaults are those that AWS fills in, so that a described action compares equal to its template. */
#include "resources/common/formats.h"
#include "resources/listener/actions.h"

/* clang-format off */
#define SESSION_PROPERTIES \
    {"SessionCookieName", PROPERTY_TEXT, .fallback = "AWSELBAuthSessionCookie", \
     .doc = "The session cookie's name"}, \
    {"Scope", PROPERTY_TEXT, .fallback = "openid", .doc = "The claims to ask for"}, \
    {"SessionTimeout", PROPERTY_INTEGER, .fallback = "604800", .min = 1, .max = 604800, .doc = "In seconds"}, \
    {"AuthenticationRequestExtraParams", PROPERTY_MAP, .max_items = 10, \
     .doc = "More query parameters for the authorization endpoint"}, \
    {"OnUnauthenticatedRequest", PROPERTY_TEXT, .fallback = "authenticate", \
     .choices = TEXTS("authenticate", "allow", "deny"), .doc = "What happens to a request without a session"}
/* clang-format on */

static const struct property oidc[] = {
    {"Issuer", PROPERTY_TEXT, REQUIRED, .doc = "The identity provider's issuer URL"},
    {"AuthorizationEndpoint", PROPERTY_TEXT, REQUIRED, .doc = "Its authorization URL"},
    {"TokenEndpoint", PROPERTY_TEXT, REQUIRED, .doc = "Its token URL"},
    {"UserInfoEndpoint", PROPERTY_TEXT, REQUIRED, .doc = "Its user info URL"},
    {"ClientId", PROPERTY_TEXT, REQUIRED, .doc = "The OAuth client's id"},
    {"ClientSecret", PROPERTY_TEXT, SECRET | VERBATIM,
     .doc = "Pass it as a `NoEcho` parameter. When left out, the present secret stays"},
    {"UseExistingClientSecret", PROPERTY_BOOLEAN, LOCAL,
     .doc = "Accepted; leaving `ClientSecret` out has the same effect"},
    SESSION_PROPERTIES,
    {0},
};

static const struct property cognito[] = {
    {"UserPoolArn", PROPERTY_TEXT, REQUIRED, .format = &any_arn_format, .doc = "The user pool"},
    {"UserPoolClientId", PROPERTY_TEXT, REQUIRED, .doc = "Its client's id"},
    {"UserPoolDomain", PROPERTY_TEXT, REQUIRED, .doc = "Its domain, or the domain's prefix"},
    SESSION_PROPERTIES,
    {0},
};

static const struct property jwt_claim[] = {
    {"Format", PROPERTY_TEXT, REQUIRED,
     .choices = TEXTS("single-string", "string-array", "space-separated-values"),
     .doc = "How the claim is written"},
    {"Name", PROPERTY_TEXT, REQUIRED, .doc = "The claim"},
    {"Values", PROPERTY_TEXT, REQUIRED | LIST, .max_items = 10, .doc = "What it must hold"},
    {0},
};

static const struct property jwt[] = {
    {"JwksEndpoint", PROPERTY_TEXT, REQUIRED, .doc = "Where the signing keys are published"},
    {"Issuer", PROPERTY_TEXT, REQUIRED, .doc = "The token's issuer"},
    {"AdditionalClaims", PROPERTY_OBJECT, LIST, .max_items = 10, .members = jwt_claim,
     .doc = "More claims to check"},
    {0},
};

static const struct property redirect[] = {
    {"StatusCode", PROPERTY_TEXT, REQUIRED, .choices = TEXTS("HTTP_301", "HTTP_302"),
     .doc = "Permanent or temporary"},
    {"Protocol", PROPERTY_TEXT, .fallback = "#{protocol}", .choices = TEXTS("HTTP", "HTTPS", "#{protocol}"),
     .doc = "Of the new URL"},
    {"Host", PROPERTY_TEXT, .fallback = "#{host}", .max = 128, .doc = "Of the new URL"},
    {"Port", PROPERTY_TEXT, .fallback = "#{port}", .doc = "Of the new URL"},
    {"Path", PROPERTY_TEXT, .fallback = "/#{path}", .max = 128, .doc = "Of the new URL"},
    {"Query", PROPERTY_TEXT, .fallback = "#{query}", .max = 128, .doc = "Of the new URL"},
    {0},
};

static const struct format status_format = {"a 2XX, 4XX or 5XX status", "^[245][0-9][0-9]$", .kept_group = 0};

static const struct property fixed_response[] = {
    {"StatusCode", PROPERTY_TEXT, REQUIRED, .format = &status_format, .doc = "The response's status"},
    {"ContentType", PROPERTY_TEXT, .fallback = "text/plain",
     .choices = TEXTS("text/plain", "text/css", "text/html", "application/javascript", "application/json"),
     .doc = "The response's type"},
    {"MessageBody", PROPERTY_TEXT, VERBATIM, .max = 1024, .doc = "The response's body"},
    {0},
};

static const struct property weighted_group[] = {
    {"TargetGroupArn", PROPERTY_TEXT, REQUIRED, .format = &target_group_format, .doc = "The target group"},
    {"Weight", PROPERTY_INTEGER, .max = 999,
     .doc = "The pair's weights count together; deployments decide how they are split"},
    {0},
};

static const struct property stickiness[] = {
    {"Enabled", PROPERTY_BOOLEAN, .fallback = "false",
     .doc = "Can keep clients on the old group after a shift"},
    {"DurationSeconds", PROPERTY_INTEGER, .min = 1, .max = 604800, .doc = "How long a client stays"},
    {0},
};

static const struct property forward[] = {
    {"TargetGroups", PROPERTY_OBJECT, LIST, .max_items = 5, .members = weighted_group,
     .doc = "Where requests go"},
    {"TargetGroupStickinessConfig", PROPERTY_OBJECT, .members = stickiness,
     .doc = "Keeps a client with one group"},
    {0},
};

const struct property action_properties[] = {
    {"Type", PROPERTY_TEXT, REQUIRED,
     .choices = TEXTS("forward", "redirect", "fixed-response", "authenticate-oidc", "authenticate-cognito",
                      "jwt-validation"),
     .doc = "What the action does"},
    {"Order", PROPERTY_INTEGER, .min = 1, .max = 50000, .doc = "By default, the position in the list"},
    {"TargetGroupArn", PROPERTY_TEXT, .format = &target_group_format, .doc = "For a `forward` to one group"},
    {"ForwardConfig", PROPERTY_OBJECT, .members = forward, .doc = "For `forward`"},
    {"RedirectConfig", PROPERTY_OBJECT, .members = redirect, .doc = "For `redirect`"},
    {"FixedResponseConfig", PROPERTY_OBJECT, .members = fixed_response, .doc = "For `fixed-response`"},
    {"AuthenticateOidcConfig", PROPERTY_OBJECT, .members = oidc, .doc = "For `authenticate-oidc`"},
    {"AuthenticateCognitoConfig", PROPERTY_OBJECT, .members = cognito, .doc = "For `authenticate-cognito`"},
    {"JwtValidationConfig", PROPERTY_OBJECT, .members = jwt, .doc = "For `jwt-validation`"},
    {0},
};

static const struct {
    const char *type;
    const char *config;
    bool routes;
} kinds[] = {
    {"forward", "ForwardConfig", true},
    {"redirect", "RedirectConfig", true},
    {"fixed-response", "FixedResponseConfig", true},
    {"authenticate-oidc", "AuthenticateOidcConfig", false},
    {"authenticate-cognito", "AuthenticateCognitoConfig", false},
    {"jwt-validation", "JwtValidationConfig", false},
};

static void check_forward(const cJSON *action, const char *path, struct mistakes *mistakes)
{
    const char *lone = json_text(action, "TargetGroupArn");
    const cJSON *groups = json_get(action, "ForwardConfig.TargetGroups");
    if (!*lone && json_is_empty(groups))
        mistakes_add(mistakes, path, "needs TargetGroupArn or ForwardConfig.TargetGroups");
    if (!*lone || !groups)
        return;
    if (json_count(groups, "") != 1 || !same_target_group(lone, json_text(groups, "0.TargetGroupArn")))
        mistakes_add(mistakes, path,
                     "has a TargetGroupArn and different ForwardConfig.TargetGroups; give one of them");
}

/* Returns whether the action decides where the request ends up. */
static bool check_action(const cJSON *action, const char *path, struct mistakes *mistakes)
{
    const char *type = json_text(action, "Type");
    bool routes = false;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        bool has_config = json_get(action, kinds[i].config) != NULL;
        if (!text_equal(type, kinds[i].type)) {
            if (has_config)
                mistakes_add(mistakes, path, "cannot have %s, being of Type %s", kinds[i].config, type);
            continue;
        }
        routes = kinds[i].routes;
        if (text_equal(type, "forward"))
            check_forward(action, path, mistakes);
        else if (!has_config)
            mistakes_add(mistakes, path, "needs %s, being of Type %s", kinds[i].config, type);
    }
    return routes;
}

void actions_check(const cJSON *actions, const char *path, struct mistakes *mistakes)
{
    long position = 0;
    long routing = 0;
    json_each(action, actions) {
        if (!json_get(action, "Type"))
            return;
        routing += check_action(action, text_format("%s[%ld]", path, position++), mistakes);
    }
    if (position > 0 && routing != 1)
        mistakes_add(mistakes, path, "must have exactly one forward, redirect or fixed-response action");
}
