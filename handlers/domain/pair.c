#include "domain/pair.h"

#include "domain/deployment_group.h"
#include "domain/forward.h"
#include "domain/routes.h"
#include "domain/target_group.h"

void pair_check_property(const cJSON *references, const char *path, struct mistakes *mistakes)
{
    if (same_target_group(json_text(references, "0"), json_text(references, "1")))
        mistakes_add(mistakes, path, "must name two different target groups");
}

cJSON *pair_attributes(const struct pair *pair)
{
    return json_of("LiveTargetGroupArn", pair->live, "IdleTargetGroupArn", pair->idle);
}

bool pair_includes(const struct pair *pair, const char *reference)
{
    return same_target_group(reference, pair->members[0].reference) ||
           same_target_group(reference, pair->members[1].reference);
}

static bool has_entry(const struct pair *pair, const cJSON *actions, bool of_the_pair)
{
    json_each(entry, forward_entries(actions))
        if (pair_includes(pair, json_text(entry, "TargetGroupArn")) == of_the_pair)
            return true;
    return false;
}

bool pair_is_in_actions(const struct pair *pair, const cJSON *actions)
{
    return has_entry(pair, actions, true);
}

bool pair_shares_actions(const struct pair *pair, const cJSON *actions)
{
    return has_entry(pair, actions, true) && has_entry(pair, actions, false);
}

long pair_weight(const struct pair *pair, const cJSON *actions)
{
    long weight = 0;
    json_each(entry, forward_entries(actions))
        if (pair_includes(pair, json_text(entry, "TargetGroupArn")))
            weight += json_int(entry, "Weight");
    return weight;
}

static const struct error *describe_members(struct request *req, struct pair *pair)
{
    cJSON *names = json_list();
    for (int i = 0; i < 2; i++)
        if (*pair->members[i].reference && !json_has(names, target_group_name(pair->members[i].reference)))
            json_push_text(names, target_group_name(pair->members[i].reference));
    if (json_is_empty(names))
        return NULL;

    /* One missing name fails the call for both, which are then asked for singly. */
    struct reply both =
        aws_list(req->aws, AWS_ELB, "DescribeTargetGroups", json_with("Names", names), "TargetGroups");
    for (struct pair_member *member = pair->members; member < pair->members + 2; member++) {
        struct reply found = {json_find(both.body, "TargetGroupName", target_group_name(member->reference)),
                              both.error};
        if (error_has_code(both.error, "TargetGroupNotFound"))
            found = *member->reference ? target_group_describe(req, member->reference) : reply_of(NULL);
        if (found.error)
            return found.error;
        if (same_target_group(member->reference, json_text(found.body, "TargetGroupArn")))
            member->group = found.body;
        member->arn = json_text(member->group, "TargetGroupArn");
    }
    return NULL;
}

struct reply pair_targets(struct request *req, struct pair *pair, const char *arn)
{
    struct pair_member *member = &pair->members[text_equal(arn, pair->members[1].arn)];
    if (member->targets || !member->group)
        return reply_of(member->targets);
    struct reply targets = target_group_targets(req, member->arn);
    member->targets = targets.body;
    return targets;
}

struct reply pair_routes(struct request *req, const struct pair *pair)
{
    const char *load_balancer = text_or(json_text(pair->members[0].group, "LoadBalancerArns.0"),
                                        json_text(pair->members[1].group, "LoadBalancerArns.0"));
    return *load_balancer ? routes_of_load_balancer(req, load_balancer) : reply_of(NULL);
}

int live_member(const bool has_targets[2], const bool has_traffic[2])
{
    if (has_targets[0] == has_targets[1])
        return has_traffic[1] && !has_traffic[0];
    return has_targets[1];
}

static const struct error *infer_live(struct request *req, struct pair *pair, int *live)
{
    bool has_targets[2];
    for (int i = 0; i < 2; i++) {
        struct reply targets = pair_targets(req, pair, pair->members[i].arn);
        if (targets.error)
            return targets.error;
        has_targets[i] = pair->members[i].group && !json_is_empty(targets.body);
    }

    pair->live_is_a_guess = !has_targets[0] && !has_targets[1];
    /* A service that is yet to be made starts in the first group, wherever a test listener points. */
    bool is_unborn = pair->live_is_a_guess && !pair->service;
    struct reply routes =
        has_targets[0] == has_targets[1] && !is_unborn ? pair_routes(req, pair) : reply_of(NULL);
    bool has_traffic[2] = {routes_send_traffic_to(routes.body, pair->members[0].arn),
                           routes_send_traffic_to(routes.body, pair->members[1].arn)};
    *live = live_member(has_targets, has_traffic);
    return routes.error;
}

static const struct error *find_live(struct request *req, struct pair *pair)
{
    const char *serving = json_text(service_primary(pair->service), "loadBalancers.0.targetGroupArn");
    int live = same_target_group(serving, pair->members[1].reference);
    const struct error *error = pair_includes(pair, serving) ? NULL : infer_live(req, pair, &live);
    if (!error) {
        pair->live = pair->members[live].arn;
        pair->idle = pair->members[!live].arn;
    }
    return error;
}

const struct error *pair_read(struct request *req, const cJSON *group_references,
                              const cJSON *service_reference, struct pair *pair)
{
    *pair = (struct pair){
        .members = {{json_text(group_references, "0"), .arn = ""},
                    {json_text(group_references, "1"), .arn = ""}},
        .service_reference = service_reference,
        .live = "",
        .idle = "",
    };
    const struct error *error = describe_members(req, pair);
    if (error)
        return error;
    struct reply service = service_describe(req, service_reference);
    pair->service = service.body;
    return service.error ? service.error : find_live(req, pair);
}

static void warn_of_wrong_service(struct request *req, const struct pair *pair)
{
    static const char advice[] =
        "Check ECSService: without the right one, a deployment under way cannot be seen.";
    const char *title = service_title(pair->service_reference);
    const char *serving = json_text(service_primary(pair->service), "loadBalancers.0.targetGroupArn");
    bool has_targets = !json_is_empty(pair->members[0].targets) || !json_is_empty(pair->members[1].targets);
    if (!pair->service && has_targets)
        run_warn(req->run, "Service %s was not found, although the pair has targets. %s", title, advice);
    else if (*serving && !pair_includes(pair, serving) && !req->is_rollback)
        run_warn(req->run, "Service %s is in target group %s, which is not of the pair. %s", title,
                 target_group_name(serving), advice);
}

const struct error *pair_read_for(struct request *req, const char *load_balancer_arn, struct pair *pair)
{
    const struct error *error = pair_read(req, json_get(req->properties, "TargetGroupArns"),
                                          json_get(req->properties, "ECSService"), pair);
    for (const struct pair_member *member = pair->members; !error && member < pair->members + 2; member++) {
        const char *attached_to = text_or(json_text(member->group, "LoadBalancerArns.0"), load_balancer_arn);
        if (!member->group)
            error = error_new("Target group %s does not exist. Correct TargetGroupArns.", member->reference);
        else if (!text_equal(attached_to, load_balancer_arn))
            error = error_new("Target group %s is attached to another load balancer, %s, and can have only "
                              "one. Use a new pair of target groups.",
                              target_group_name(member->arn), arn_resource(attached_to));
    }
    if (!error)
        warn_of_wrong_service(req, pair);
    return error;
}

const struct error *pair_read_of_group(struct request *req, const cJSON *group, struct pair *pair)
{
    const cJSON *groups = json_get(group, "loadBalancerInfo.targetGroupPairInfoList.0.targetGroups");
    return pair_read(req, json_pluck(groups, "name"), service_reference_of(group), pair);
}

struct reply pair_sticky_member(struct request *req, const struct pair *pair)
{
    for (const struct pair_member *member = pair->members; member < pair->members + 2; member++) {
        struct reply reply =
            elb(req->aws, "DescribeTargetGroupAttributes", json_of("TargetGroupArn", member->arn));
        if (reply.error)
            return reply;
        if (json_flag(json_find(json_get(reply.body, "Attributes"), "Key", "stickiness.enabled"), "Value"))
            return reply_of(json_string(target_group_name(member->arn)));
    }
    return reply_of(NULL);
}

const struct error *pair_check_successor(struct request *req, const struct pair *pair,
                                         const cJSON *old_references, const cJSON *routes)
{
    json_each(old, old_references) {
        if (pair_includes(pair, json_text(old, "")))
            continue;
        struct reply found = target_group_describe(req, json_text(old, ""));
        const char *arn = json_text(found.body, "TargetGroupArn");
        if (found.body)
            found = routes_send_traffic_to(routes, arn) ? target_group_targets(req, arn) : reply_of(NULL);
        if (found.error)
            return found.error;
        if (!json_is_empty(found.body))
            return error_new(
                "Target group %s has both traffic and targets, so the new pair cannot leave it out. Replace "
                "the idle group in an update of its own, deploy, and then replace the other.",
                target_group_name(arn));
    }
    return NULL;
}
