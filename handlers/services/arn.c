#include "services/arn.h"

#include <string.h>

const char *target_group_name(const char *reference)
{
    if (text_contains(reference, "targetgroup/"))
        return text_field(reference, '/', 1);
    return text_field(reference, '/', 0);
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
    if (!text_starts_with(text, "arn:") || !text_equal(text_field(text, ':', 2), "elasticloadbalancing"))
        return false;
    bool has_that_many_parts = *text_field(resource, '/', parts) && !*text_field(resource, '/', parts + 1);
    return text_equal(text_field(resource, '/', 0), kind) && has_that_many_parts;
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
