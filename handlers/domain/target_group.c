#include "domain/target_group.h"

#include "domain/arn.h"

struct reply target_group_describe(struct request *req, const char *reference)
{
    const cJSON *input = json_with("Names", json_list_of(json_string(target_group_name(reference))));
    struct reply found = reply_unless(elb(req->aws, "DescribeTargetGroups", input), "TargetGroupNotFound");
    found = reply_part(found, "TargetGroups.0");
    return found.body && !same_target_group(reference, json_text(found.body, "TargetGroupArn"))
               ? reply_of(NULL)
               : found;
}

struct reply target_group_targets(struct request *req, const char *arn)
{
    struct reply health = elb(req->aws, "DescribeTargetHealth", json_of("TargetGroupArn", arn));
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
    const char *port = json_text(description, "Target.Port");
    const char *why = text_or(json_text(description, "TargetHealth.Description"),
                              json_text(description, "TargetHealth.Reason"));
    return text_format("%s%s%s is %s (%s)", json_text(description, "Target.Id"), *port ? ":" : "", port,
                       json_text(description, "TargetHealth.State"), text_or(why, "no reason given"));
}
