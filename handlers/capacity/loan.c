#include "capacity/loan.h"

#include <string.h>

#include "domain/tags.h"

#define LOAN_TAG OUR_TAG("surge:")

/* No request lasts longer, so an older loan is one that was never closed. */
enum {
    LONGEST_LOAN = 3600
};

static const char *own_key(const struct request *req)
{
    return text_format(LOAN_TAG "%s", req->owner);
}

static long number_at(const cJSON *tag, int field)
{
    return json_int(json_string(text_field(json_text(tag, "Value"), ' ', field)), "");
}

const struct error *loan_read(struct request *req, const char *group_name, struct loan *loan)
{
    const cJSON *input = json_with("AutoScalingGroupNames", json_list_of(json_string(group_name)));
    struct reply group =
        reply_part(autoscaling(req->aws, "DescribeAutoScalingGroups", input), "AutoScalingGroups.0");
    const cJSON *tag = json_find(json_get(group.body, "Tags"), "Key", own_key(req));
    *loan = (struct loan){
        .group_name = group_name,
        .group = group.body,
        .is_open = tag != NULL,
        .since = number_at(tag, 0),
        .base = number_at(tag, 1),
        .added = number_at(tag, 2),
        .draining = text_field(json_text(tag, "Value"), ' ', 3),
    };
    if (error_has_kind(group.error, ERROR_DENIED))
        return error_explain(group.error, "Surge needs the provider stack's parameter AllowSurge=true.");
    return group.error;
}

static cJSON *tag_of(const struct request *req, const struct loan *loan)
{
    return json_of("ResourceId", loan->group_name, "ResourceType", "auto-scaling-group", "Key", own_key(req));
}

const struct error *loan_write(struct request *req, const struct loan *loan)
{
    cJSON *tag = tag_of(req, loan);
    json_set_text(
        tag, "Value",
        text_trim(text_format("%ld %ld %ld %s", loan->since, loan->base, loan->added, loan->draining)));
    json_set_flag(tag, "PropagateAtLaunch", false);
    return autoscaling(req->aws, "CreateOrUpdateTags", json_with("Tags", json_list_of(tag))).error;
}

const struct error *loan_close(struct request *req, const struct loan *loan)
{
    return autoscaling(req->aws, "DeleteTags", json_with("Tags", json_list_of(tag_of(req, loan)))).error;
}

const struct error *loan_set_capacity(struct request *req, const struct loan *loan, long desired)
{
    cJSON *input = json_of("AutoScalingGroupName", loan->group_name);
    json_set_int(input, "DesiredCapacity", desired);
    return autoscaling(req->aws, "SetDesiredCapacity", input).error;
}

long loan_desired_capacity(const struct loan *loan)
{
    return json_int(loan->group, "DesiredCapacity");
}

cJSON *loan_members(const struct loan *loan)
{
    cJSON *members = json_list();
    json_each(instance, json_get(loan->group, "Instances")) {
        const char *state = json_text(instance, "LifecycleState");
        if (text_equal(state, "InService") || text_starts_with(state, "Pending"))
            json_push(members, instance);
    }
    return members;
}

static bool is_anothers_loan(const struct request *req, const cJSON *tag)
{
    const char *key = json_text(tag, "Key");
    return text_starts_with(key, LOAN_TAG) && !text_equal(key, own_key(req)) &&
           number_at(tag, 0) + LONGEST_LOAN >= run_now(req->run);
}

long loan_held_by_others(const struct request *req, const struct loan *loan)
{
    long instances = 0;
    json_each(tag, json_get(loan->group, "Tags"))
        if (is_anothers_loan(req, tag))
            instances += number_at(tag, 2);
    return instances;
}

bool loan_must_yield(const struct request *req, const struct loan *loan)
{
    json_each(tag, json_get(loan->group, "Tags")) {
        const char *key = json_text(tag, "Key");
        long since = number_at(tag, 0);
        if (!is_anothers_loan(req, tag))
            continue;
        if (!loan->is_open || since < loan->since || (since == loan->since && strcmp(key, own_key(req)) < 0))
            return true;
    }
    return false;
}
