#include "services/auto_scaling.h"

struct reply scaling_group_describe(struct aws *aws, const char *name)
{
    const cJSON *input = json_with("AutoScalingGroupNames", json_list_of(json_string(name)));
    return reply_part(autoscaling(aws, "DescribeAutoScalingGroups", input), "AutoScalingGroups.0");
}

cJSON *scaling_group_members(const cJSON *group)
{
    cJSON *members = json_list();
    json_each(instance, json_get(group, "Instances")) {
        const char *state = json_text(instance, "LifecycleState");
        if (text_equal(state, "InService") || text_starts_with(state, "Pending"))
            json_push(members, instance);
    }
    return members;
}

const struct error *scaling_group_set_capacity(struct aws *aws, const char *name, long desired)
{
    cJSON *input = json_of("AutoScalingGroupName", name);
    json_set_int(input, "DesiredCapacity", desired);
    return aws_call_once(aws, AWS_AUTOSCALING, "SetDesiredCapacity", input).error;
}

const struct error *scaling_group_terminate(struct aws *aws, const char *instance_id)
{
    cJSON *input = json_of("InstanceId", instance_id);
    json_set_flag(input, "ShouldDecrementDesiredCapacity", true);
    return aws_call_once(aws, AWS_AUTOSCALING, "TerminateInstanceInAutoScalingGroup", input).error;
}

static cJSON *tag_of(const char *name, const char *key)
{
    return json_of("ResourceId", name, "ResourceType", "auto-scaling-group", "Key", key);
}

const struct error *scaling_group_tag(struct aws *aws, const char *name, const char *key, const char *value)
{
    cJSON *tag = tag_of(name, key);
    json_set_text(tag, "Value", value);
    json_set_flag(tag, "PropagateAtLaunch", false);
    return autoscaling(aws, "CreateOrUpdateTags", json_with("Tags", json_list_of(tag))).error;
}

const struct error *scaling_group_untag(struct aws *aws, const char *name, const char *key)
{
    return autoscaling(aws, "DeleteTags", json_with("Tags", json_list_of(tag_of(name, key)))).error;
}
