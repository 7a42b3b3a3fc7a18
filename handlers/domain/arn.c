#include "domain/arn.h"

#include <string.h>

#define ECS_NAME "[A-Za-z0-9_-]+"
#define CODEDEPLOY_NAME "[A-Za-z0-9+=,.@_-]+"
#define ELB_ARN ARN_PATTERN("elasticloadbalancing")
#define ELB_NAME "[A-Za-z0-9-]+"
#define ELB_ID "/[A-Za-z0-9]+"

const struct format cluster_format = {"a cluster's name or ARN",
                                      "^(" ARN_PATTERN("ecs") "cluster/)?(" ECS_NAME ")$", .kept_group = 2};
const struct format service_format = {"a service's name or ARN",
                                      "^(" ARN_PATTERN("ecs") "service/((" ECS_NAME ")/)?)?(" ECS_NAME ")$",
                                      .kept_group = 4, .parent_group = 3, .parent = "ClusterName"};
const struct format application_format = {
    "an application's name or ARN", "^(" ARN_PATTERN("codedeploy") "application:)?(" CODEDEPLOY_NAME ")$",
    .kept_group = 2};
const struct format deployment_group_format = {
    "a deployment group's name or ARN",
    "^(" ARN_PATTERN("codedeploy") "deploymentgroup:(" CODEDEPLOY_NAME ")/)?(" CODEDEPLOY_NAME ")$",
    .kept_group = 3, .parent_group = 2, .parent = "ApplicationName"};
const struct format deployment_config_format = {
    "a deployment configuration's name or ARN",
    "^(" ARN_PATTERN("codedeploy") "deploymentconfig:)?(" CODEDEPLOY_NAME ")$", .kept_group = 2};

#define TARGET_GROUP "^((" ELB_ARN ")?targetgroup/)?(" ELB_NAME ")(" ELB_ID ")?$"
const struct format target_group_name_format = {"a target group's name or ARN", TARGET_GROUP,
                                                .kept_group = 3};
const struct format target_group_format = {"a target group's name or ARN", TARGET_GROUP, .kept_group = 0};

const struct format load_balancer_format = {"the ARN of an Application or Network Load Balancer",
                                            "^" ELB_ARN "loadbalancer/(app|net)/" ELB_NAME ELB_ID "$",
                                            .kept_group = 0};
const struct format listener_format = {
    "a listener's ARN", "^" ELB_ARN "listener/(app|net)/" ELB_NAME ELB_ID ELB_ID "$", .kept_group = 0};
const struct format any_arn_format = {"an ARN", "^arn:[a-z-]+:[a-z0-9-]+:[a-z0-9-]*:[0-9]*:[^ ]+$",
                                      .kept_group = 0};

const char *target_group_name(const char *reference)
{
    return text_field(reference, '/', text_contains(reference, "targetgroup/") ? 1 : 0);
}

bool same_target_group(const char *reference, const char *other)
{
    if (text_starts_with(reference, "arn:") && text_starts_with(other, "arn:"))
        return text_equal(reference, other);
    return *reference && text_equal(target_group_name(reference), target_group_name(other));
}

const char *arn_resource(const char *arn)
{
    return text_after_last(arn, ':');
}

static bool is_elb_arn(const char *text, const char *kind, int parts)
{
    const char *resource = arn_resource(text);
    return text_starts_with(text, "arn:") && text_equal(text_field(text, ':', 2), "elasticloadbalancing") &&
           text_equal(text_field(resource, '/', 0), kind) && *text_field(resource, '/', parts) &&
           !*text_field(resource, '/', parts + 1);
}

bool is_listener_arn(const char *text)
{
    return is_elb_arn(text, "listener", 4);
}

bool is_rule_arn(const char *text)
{
    return is_elb_arn(text, "listener-rule", 5);
}

bool is_on_network_load_balancer(const char *arn)
{
    return text_equal(text_field(arn, '/', 1), "net");
}

/* The ARN of a rule repeats the parts of its listener's, which repeats those of its load balancer's. */
static const char *ancestor(const char *arn, const char *kind, int parts)
{
    struct buffer parent = {0};
    buffer_add_bytes(&parent, arn, strlen(arn) - strlen(arn_resource(arn)));
    buffer_add(&parent, kind);
    for (int part = 1; part <= parts; part++)
        buffer_add_item(&parent, "/", text_field(arn_resource(arn), '/', part));
    return buffer_text(&parent);
}

const char *load_balancer_of(const char *arn)
{
    return ancestor(arn, "loadbalancer", 3);
}

const char *listener_of(const char *arn)
{
    return ancestor(arn, "listener", 4);
}
