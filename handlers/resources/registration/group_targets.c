#include "resources/registration/group_targets.h"

#include "services/target_group.h"
#include "services/targets.h"

const struct error *group_targets_read(struct run *run, const char *group_reference, const char *claimant,
                                       struct group_targets *group)
{
    struct reply described = target_group_describe(run->aws, group_reference);
    *group =
        (struct group_targets){.group = described.body, .arn = json_text(described.body, "TargetGroupArn")};
    group->claims = claims_of(group->arn, NULL, claimant);
    if (!described.body)
        return described.error;
    struct reply targets = target_group_targets(run->aws, group->arn);
    group->registered = targets_described(targets.body, described.body);
    if (targets.error)
        return targets.error;
    return claims_read(run, group->arn, claimant, &group->claims);
}

struct group_targets group_targets_seen_by(const struct group_targets *group, const char *claimant)
{
    struct group_targets seen = *group;
    seen.claims = claims_of(group->arn, group->claims.tags, claimant);
    return seen;
}

static bool is_anonymous(const struct group_targets *group)
{
    return !*group->claims.owner;
}

cJSON *group_targets_claimed(const struct group_targets *group, const cJSON *targets, enum claim least)
{
    cJSON *claimed = json_list();
    json_each(target, targets)
        if (is_anonymous(group) || claim_held(&group->claims, json_text(target, "name")) >= least)
            json_push(claimed, target);
    return claimed;
}

cJSON *group_targets_held(const struct group_targets *group, const cJSON *listed)
{
    cJSON *held = targets_listed(listed, group->group);
    if (!is_anonymous(group))
        json_push_all(held,
                      group_targets_claimed(group, targets_except(group->registered, held), CLAIM_FOUND));
    return held;
}

const struct error *group_targets_add(struct run *run, struct group_targets *group, const cJSON *targets)
{
    const struct error *error = claims_write(run, &group->claims, target_names(targets), NULL, NULL);
    if (error)
        return error;
    return target_group_register(run->aws, group->arn, targets);
}

static const struct error *read_claims_again(struct run *run, struct group_targets *group)
{
    return claims_read(run, group->arn, group->claims.owner, &group->claims);
}

static cJSON *claimed_by_others(const struct group_targets *group, const cJSON *targets)
{
    cJSON *claimed = json_list();
    json_each(target, targets)
        if (is_claimed_by_others(&group->claims, json_text(target, "name")))
            json_push(claimed, target);
    return claimed;
}

static const struct error *deregister_unshared(struct run *run, struct group_targets *group,
                                               const cJSON *targets)
{
    const cJSON *going =
        targets_except(targets_among(targets, group->registered), claimed_by_others(group, targets));
    if (json_is_empty(going))
        return NULL;
    group->registered = targets_except(group->registered, going);
    const struct error *error = target_group_deregister(run->aws, group->arn, going);
    if (!error)
        error = read_claims_again(run, group);
    if (error)
        return error;

    /* Another registration may have found a target in place, and claimed it, just before it was deregistered.
     */
    const cJSON *newly_claimed = claimed_by_others(group, going);
    if (json_is_empty(newly_claimed))
        return NULL;
    return target_group_register(run->aws, group->arn, newly_claimed);
}

/* Terraform removes the tags that it does not know from a target group that it manages. */
static void warn_of_unclaimed(struct run *run, const struct group_targets *group, const cJSON *targets)
{
    json_each(target, targets_among(targets, group->registered)) {
        const char *name = json_text(target, "name");
        if (claim_held(&group->claims, name) == CLAIM_NONE && !is_claimed_by_others(&group->claims, name))
            run_warn(run,
                     "Target %s stays registered, since no cfn-bluegreen:claims tag says that it is this "
                     "resource's.",
                     name);
    }
}

/* Claims are dropped only after deregistering, so that a request which is cut short can be run again. */
const struct error *group_targets_release(struct run *run, struct group_targets *group, const cJSON *targets,
                                          enum claim least)
{
    if (least == CLAIM_FOUND && !is_anonymous(group))
        warn_of_unclaimed(run, group, targets);
    const cJSON *own = group_targets_claimed(group, targets, least);
    const struct error *error = claims_drop_abandoned(run->aws, &group->claims, target_names(own));
    if (!error)
        error = deregister_unshared(run, group, own);
    if (!error)
        error = claims_write(run, &group->claims, NULL, NULL, target_names(targets));
    if (error || json_is_empty(targets_among(own, group->registered)))
        return error;

    /* Of two claimants that leave together, each first sees the other. */
    error = read_claims_again(run, group);
    if (error)
        return error;
    return deregister_unshared(run, group, own);
}

const struct error *group_targets_inherit(struct run *run, struct group_targets *group,
                                          const char *earlier_claimant, const cJSON *listed)
{
    const char *claimant = group->claims.owner;
    struct group_targets earlier = group_targets_seen_by(group, earlier_claimant);
    const cJSON *held = group_targets_claimed(&earlier, group_targets_held(&earlier, listed), CLAIM_FOUND);
    const struct error *error =
        claims_write(run, &group->claims, NULL, target_names(targets_among(held, group->registered)), NULL);
    if (error)
        return error;
    earlier = group_targets_seen_by(group, earlier_claimant);
    error = claims_write(run, &earlier.claims, NULL, NULL, target_names(held));
    *group = group_targets_seen_by(&earlier, claimant);
    return error;
}
