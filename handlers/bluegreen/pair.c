#include "bluegreen/pair.h"

#include "bluegreen/controller.h"
#include "bluegreen/how_to.h"
#include "services/deployment_group.h"
#include "services/forward.h"
#include "services/routes.h"
#include "services/target_group.h"

struct pair pair_named(const cJSON *group_references, struct service_ref service)
{
    return (struct pair){
        .members = {{json_text(group_references, "0"), .arn = ""},
                    {json_text(group_references, "1"), .arn = ""}},
        .service_ref = service,
        .serving = {"", "", ""},
        .live = "",
        .idle = "",
    };
}

bool pair_includes(const struct pair *pair, const char *reference)
{
    return same_target_group(reference, pair->members[0].reference) ||
           same_target_group(reference, pair->members[1].reference);
}

bool pair_includes_all(const struct pair *pair, const cJSON *references)
{
    json_each(reference, references)
        if (!pair_includes(pair, json_text(reference, "")))
            return false;
    return true;
}

bool pair_is_in_actions(const struct pair *pair, const cJSON *actions)
{
    json_each(entry, forward_entries(actions))
        if (pair_includes(pair, json_text(entry, "TargetGroupArn")))
            return true;
    return false;
}

bool pair_shares_actions(const struct pair *pair, const cJSON *actions)
{
    return pair_is_in_actions(pair, actions) &&
           !pair_includes_all(pair, json_pluck(forward_entries(actions), "TargetGroupArn"));
}

long pair_weight(const struct pair *pair, const cJSON *actions)
{
    long weight = 0;
    json_each(entry, forward_entries(actions))
        if (pair_includes(pair, json_text(entry, "TargetGroupArn")))
            weight += json_int(entry, "Weight");
    return weight;
}

const char *pair_primary_group(const struct pair *pair)
{
    return task_set_target_group(service_primary(pair->service));
}

static const struct error *describe_members(struct aws *aws, struct pair *pair)
{
    cJSON *names = json_list();
    for (int i = 0; i < 2; i++)
        if (*pair->members[i].reference)
            json_push_text(names, target_group_name(pair->members[i].reference));
    if (json_is_empty(names))
        return NULL;

    struct reply both = target_groups_describe(aws, json_distinct(names, ""));
    for (struct pair_member *member = pair->members; member < pair->members + 2; member++) {
        struct reply found = {json_find(both.body, "TargetGroupName", target_group_name(member->reference)),
                              both.error};
        /* One missing name fails the call for both, which are then asked for singly. */
        if (error_has_code(both.error, "TargetGroupNotFound"))
            found = target_group_describe(aws, member->reference);
        if (found.error)
            return found.error;
        if (same_target_group(member->reference, json_text(found.body, "TargetGroupArn")))
            member->group = found.body;
        member->arn = json_text(member->group, "TargetGroupArn");
    }
    return NULL;
}

struct reply pair_targets(struct aws *aws, struct pair *pair, const char *arn)
{
    struct pair_member *member = &pair->members[0];
    if (text_equal(arn, pair->members[1].arn))
        member = &pair->members[1];
    if (member->targets || !member->group)
        return reply_of(member->targets);
    struct reply targets = target_group_targets(aws, member->arn);
    member->targets = targets.body;
    return targets;
}

bool pair_has_targets(const struct pair *pair)
{
    return !json_is_empty(pair->members[0].targets) || !json_is_empty(pair->members[1].targets);
}

struct reply pair_routes(struct aws *aws, const struct pair *pair)
{
    const char *load_balancer = text_or(json_text(pair->members[0].group, "LoadBalancerArns.0"),
                                        json_text(pair->members[1].group, "LoadBalancerArns.0"));
    if (!*load_balancer)
        return reply_of(NULL);
    return routes_of_load_balancer(aws, load_balancer);
}

int live_member(const bool has_targets[2], const bool has_traffic[2])
{
    if (has_targets[0] == has_targets[1])
        return has_traffic[1] && !has_traffic[0];
    return has_targets[1];
}

static void set_live(struct pair *pair, int member)
{
    pair->live = pair->members[member].arn;
    pair->idle = pair->members[1 - member].arn;
}

static const struct error *infer_live(struct aws *aws, struct pair *pair)
{
    bool has_targets[2];
    for (int i = 0; i < 2; i++) {
        struct reply targets = pair_targets(aws, pair, pair->members[i].arn);
        if (targets.error)
            return targets.error;
        has_targets[i] = pair->members[i].group && !json_is_empty(targets.body);
    }
    pair->live_is_a_guess = has_targets[0] == has_targets[1];

    /* A service that is yet to be made starts in the first group, wherever a test listener points. */
    bool is_yet_to_be_made = !pair->service && !pair_has_targets(pair);
    struct reply routes = reply_of(NULL);
    if (pair->live_is_a_guess && !is_yet_to_be_made)
        routes = pair_routes(aws, pair);
    if (routes.error)
        return routes.error;
    bool has_traffic[2] = {routes_send_traffic_to(routes.body, pair->members[0].arn),
                           routes_send_traffic_to(routes.body, pair->members[1].arn)};
    set_live(pair, live_member(has_targets, has_traffic));
    return NULL;
}

static const struct error *read_serving(struct aws *aws, struct pair *pair)
{
    const struct controller *controller = controller_of(pair->service);
    if (controller && controller->read_serving)
        return controller->read_serving(aws, pair);
    pair->serving.target_group = pair_primary_group(pair);
    pair->serving.task_definition = json_text(service_primary(pair->service), "taskDefinition");
    return NULL;
}

const struct error *pair_find_live(struct aws *aws, struct pair *pair)
{
    const struct error *error = read_serving(aws, pair);
    if (error)
        return error;
    pair->service_shows_live = pair_includes(pair, pair->serving.target_group);
    if (!pair->service_shows_live)
        return infer_live(aws, pair);
    set_live(pair, same_target_group(pair->serving.target_group, pair->members[1].reference));
    return NULL;
}

const struct error *pair_read(struct aws *aws, const cJSON *group_references, struct service_ref service,
                              struct pair *pair)
{
    *pair = pair_named(group_references, service);
    const struct error *error = describe_members(aws, pair);
    if (error)
        return error;
    struct reply described = service_describe(aws, service);
    if (described.error)
        return described.error;
    pair->service = described.body;
    return pair_find_live(aws, pair);
}

const struct error *pair_read_of_group(struct aws *aws, const cJSON *group, struct pair *pair)
{
    return pair_read(aws, group_target_groups(group), group_service(group), pair);
}

struct reply pair_sticky_member(struct aws *aws, const struct pair *pair)
{
    for (const struct pair_member *member = pair->members; member < pair->members + 2; member++) {
        struct reply stickiness = target_group_stickiness(aws, member->arn);
        if (stickiness.error)
            return stickiness;
        if (json_flag(stickiness.body, ""))
            return reply_of(json_string(target_group_name(member->arn)));
    }
    return reply_of(NULL);
}

static const struct error *check_may_leave(struct aws *aws, const char *reference, const cJSON *routes)
{
    struct reply group = target_group_describe(aws, reference);
    const char *arn = json_text(group.body, "TargetGroupArn");
    if (!group.body || !routes_send_traffic_to(routes, arn))
        return group.error;
    struct reply targets = target_group_targets(aws, arn);
    if (json_is_empty(targets.body))
        return targets.error;
    return error_new(
        "Target group %s has both traffic and targets, so the new pair cannot leave it out. Replace "
        "the idle group in an update of its own, deploy, and then replace the other: "
        "see " HOW_TO_REPLACE_GROUPS ". For another load balancer, see " HOW_TO_REPLACE_SERVICE ".",
        target_group_name(arn));
}

const struct error *pair_check_successor(struct aws *aws, const struct pair *pair,
                                         const cJSON *old_references, const cJSON *routes)
{
    json_each(old, old_references) {
        if (pair_includes(pair, json_text(old, "")))
            continue;
        const struct error *error = check_may_leave(aws, json_text(old, ""), routes);
        if (error)
            return error;
    }
    return NULL;
}
