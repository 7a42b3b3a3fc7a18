#include "services/target_group.h"

#include "services/arn.h"

struct reply target_groups_describe(struct aws *aws, const cJSON *names)
{
    return aws_list(aws, AWS_ELB, "DescribeTargetGroups", json_with("Names", names), "TargetGroups");
}

struct reply target_group_describe(struct aws *aws, const char *reference)
{
    if (!*reference)
        return reply_of(NULL);
    struct reply found = target_groups_describe(aws, json_list_of(json_string(target_group_name(reference))));
    found = reply_part(reply_unless(found, "TargetGroupNotFound"), "0");
    /* A group that was deleted may have a successor of the same name. */
    if (found.body && !same_target_group(reference, json_text(found.body, "TargetGroupArn")))
        return reply_of(NULL);
    return found;
}

struct reply target_group_stickiness(struct aws *aws, const char *arn)
{
    struct reply reply = elb(aws, "DescribeTargetGroupAttributes", json_of("TargetGroupArn", arn));
    const cJSON *attribute = json_find(json_get(reply.body, "Attributes"), "Key", "stickiness.enabled");
    return (struct reply){json_get(attribute, "Value"), reply.error};
}

struct reply target_group_targets(struct aws *aws, const char *arn)
{
    struct reply health = elb(aws, "DescribeTargetHealth", json_of("TargetGroupArn", arn));
    if (health.error)
        return health;
    cJSON *registered = json_list();
    json_each(target, json_get(health.body, "TargetHealthDescriptions"))
        if (!json_is(target, "TargetHealth.State", "draining") &&
            !json_is(target, "TargetHealth.Reason", "Target.NotRegistered"))
            json_push(registered, target);
    return reply_of(registered);
}

const char *target_health_summary(const cJSON *description)
{
    const char *target = json_text(description, "Target.Id");
    if (*json_text(description, "Target.Port"))
        target = text_format("%s:%s", target, json_text(description, "Target.Port"));
    const char *why = text_or(json_text(description, "TargetHealth.Description"),
                              json_text(description, "TargetHealth.Reason"));
    return text_format("%s is %s (%s)", target, json_text(description, "TargetHealth.State"),
                       text_or(why, "no reason given"));
}

static const struct error *send_targets(struct aws *aws, const char *operation, const char *arn,
                                        const cJSON *targets)
{
    cJSON *input = json_of("TargetGroupArn", arn);
    json_set(input, "Targets", json_pluck(targets, "target"));
    return elb(aws, operation, input).error;
}

const struct error *target_group_register(struct aws *aws, const char *arn, const cJSON *targets)
{
    return send_targets(aws, "RegisterTargets", arn, targets);
}

const struct error *target_group_deregister(struct aws *aws, const char *arn, const cJSON *targets)
{
    const struct error *error = send_targets(aws, "DeregisterTargets", arn, targets);
    if (!error_has_code(error, "InvalidTarget"))
        return error;
    if (json_count(targets, "") == 1)
        return NULL;
    /* One target that no longer exists fails the whole call, so the others then go singly. */
    json_each(target, targets) {
        error = target_group_deregister(aws, arn, json_list_of(target));
        if (error)
            return error;
    }
    return NULL;
}
