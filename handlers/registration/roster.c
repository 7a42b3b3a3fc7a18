#include "registration/roster.h"

#include "domain/target_group.h"
#include "registration/targets.h"

const struct error *roster_read(struct request *req, const char *group_reference, struct roster *roster)
{
    struct reply group = *group_reference ? target_group_describe(req, group_reference) : reply_of(NULL);
    *roster = (struct roster){.group = group.body, .arn = json_text(group.body, "TargetGroupArn")};
    roster->claims = claims_of(roster->arn, NULL, req->owner);
    if (!group.body)
        return group.error;
    struct reply targets = target_group_targets(req, roster->arn);
    roster->registered = targets_described(targets.body, group.body);
    return targets.error ? targets.error : claims_read(req, roster->arn, &roster->claims);
}

struct roster roster_seen_by(const struct roster *roster, const char *owner)
{
    struct roster seen = *roster;
    seen.claims = claims_of(roster->arn, roster->claims.tags, owner);
    return seen;
}

cJSON *roster_own(const struct roster *roster, const cJSON *targets, enum claim least)
{
    cJSON *own = json_list();
    json_each(target, targets)
        if (!*roster->claims.owner || claim_held(&roster->claims, json_text(target, "name")) >= least)
            json_push(own, target);
    return own;
}

cJSON *roster_holdings(const struct roster *roster, const cJSON *listed)
{
    cJSON *holdings = targets_listed(listed, roster->group);
    if (*roster->claims.owner)
        json_push_all(holdings,
                      roster_own(roster, targets_except(roster->registered, holdings), CLAIM_FOUND));
    return holdings;
}

static const struct error *send_targets(struct request *req, const struct roster *roster,
                                        const char *operation, const cJSON *targets)
{
    cJSON *input = json_of("TargetGroupArn", roster->arn);
    json_set(input, "Targets", json_pluck(targets, "target"));
    return elb(req->aws, operation, input).error;
}

const struct error *roster_add(struct request *req, struct roster *roster, const cJSON *targets)
{
    const struct error *error = claims_write(req, &roster->claims, target_names(targets), NULL, NULL);
    return error ? error : send_targets(req, roster, "RegisterTargets", targets);
}

/* One target that no longer exists fails the whole call, so the others then go singly. */
static const struct error *deregister(struct request *req, const struct roster *roster, const cJSON *targets)
{
    const struct error *error = send_targets(req, roster, "DeregisterTargets", targets);
    if (!error_has_code(error, "InvalidTarget"))
        return error;
    if (json_count(targets, "") == 1)
        return NULL;
    json_each(target, targets) {
        error = send_targets(req, roster, "DeregisterTargets", json_list_of(target));
        if (error && !error_has_code(error, "InvalidTarget"))
            return error;
    }
    return NULL;
}

static const struct error *refresh_claims(struct request *req, struct roster *roster)
{
    const char *owner = roster->claims.owner;
    const struct error *error = claims_read(req, roster->arn, &roster->claims);
    *roster = roster_seen_by(roster, owner);
    return error;
}

/* Another registration may have found a target in place, and claimed it, just before it was deregistered. */
static const struct error *put_back_newly_claimed(struct request *req, struct roster *roster,
                                                  const cJSON *gone)
{
    const struct error *error = refresh_claims(req, roster);
    cJSON *claimed = json_list();
    json_each(target, gone)
        if (is_claimed_by_others(&roster->claims, json_text(target, "name")))
            json_push(claimed, target);
    return error || json_is_empty(claimed) ? error : send_targets(req, roster, "RegisterTargets", claimed);
}

static const struct error *deregister_unshared(struct request *req, struct roster *roster,
                                               const cJSON *targets)
{
    cJSON *going = json_list();
    json_each(target, targets_among(targets, roster->registered))
        if (!is_claimed_by_others(&roster->claims, json_text(target, "name")))
            json_push(going, target);
    if (json_is_empty(going))
        return NULL;
    roster->registered = targets_except(roster->registered, going);
    const struct error *error = deregister(req, roster, going);
    return error ? error : put_back_newly_claimed(req, roster, going);
}

/* Terraform removes the tags that it does not know from a target group that it manages. */
static void warn_of_unclaimed(struct request *req, const struct roster *roster, const cJSON *targets)
{
    json_each(target, targets_among(targets, roster->registered)) {
        const char *name = json_text(target, "name");
        if (*roster->claims.owner && claim_held(&roster->claims, name) == CLAIM_NONE &&
            !is_claimed_by_others(&roster->claims, name))
            run_warn(req->run,
                     "Target %s stays registered, since no cfn-bluegreen:claims tag says that it is this "
                     "resource's.",
                     name);
    }
}

/* Claims are dropped only after deregistering, so that a request which is cut short can be run again. */
const struct error *roster_release(struct request *req, struct roster *roster, const cJSON *targets,
                                   enum claim least)
{
    if (least == CLAIM_FOUND)
        warn_of_unclaimed(req, roster, targets);
    const cJSON *own = roster_own(roster, targets, least);
    const struct error *error = deregister_unshared(req, roster, own);
    if (!error)
        error = claims_write(req, &roster->claims, NULL, NULL, target_names(targets));
    if (error || json_is_empty(targets_among(own, roster->registered)))
        return error;

    /* Of two claimants that leave together, each first sees the other. */
    error = refresh_claims(req, roster);
    return error ? error : deregister_unshared(req, roster, own);
}

const struct error *roster_inherit(struct request *req, struct roster *roster, const char *earlier_owner,
                                   const cJSON *listed)
{
    struct roster earlier = roster_seen_by(roster, earlier_owner);
    const cJSON *held = roster_own(&earlier, roster_holdings(&earlier, listed), CLAIM_FOUND);
    const struct error *error =
        claims_write(req, &roster->claims, NULL, target_names(targets_among(held, roster->registered)), NULL);
    if (error)
        return error;
    earlier = roster_seen_by(roster, earlier_owner);
    error = claims_write(req, &earlier.claims, NULL, NULL, target_names(held));
    *roster = roster_seen_by(&earlier, req->owner);
    return error;
}
