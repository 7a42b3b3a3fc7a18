#include "registration/roster.h"

#include "domain/target_group.h"
#include "registration/targets.h"

const struct error *roster_read(struct request *req, const char *group_reference, struct roster *roster)
{
    struct reply group = *group_reference ? target_group_describe(req, group_reference) : reply_of(NULL);
    *roster = (struct roster){.group = group.body, .arn = json_text(group.body, "TargetGroupArn")};
    if (!group.body)
        return group.error;
    struct reply targets = target_group_targets(req, roster->arn);
    roster->registered = targets_described(targets.body, group.body);
    return targets.error ? targets.error : claims_read(req, roster->arn, &roster->claims);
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
    json_each(target, json_count(targets, "") > 1 ? targets : NULL) {
        error = send_targets(req, roster, "DeregisterTargets", json_list_of(target));
        if (error && !error_has_code(error, "InvalidTarget"))
            return error;
    }
    return NULL;
}

static bool is_ours_to_remove(const struct roster *roster, const char *name, enum leaving leaving)
{
    enum claim claim = claim_held(&roster->claims, name);
    if (!*roster->claims.owner)
        return true;
    return leaving == LEAVE_MADE ? claim == CLAIM_MADE : claim != CLAIM_NONE;
}

/*
 * Claims are dropped only after deregistering, so that a request which is cut short can be run again. The
 * targets are then looked at once more: of two claimants that leave together, each first sees the other.
 */
struct progress roster_release(struct request *req, struct roster *roster, const cJSON *targets,
                               enum leaving leaving, const char *purpose)
{
    if (!roster->group || json_is_empty(targets) || json_is(req->state, purpose, "released"))
        return done();
    if (!json_get(req->state, purpose)) {
        cJSON *ours = json_set(req->state, purpose, json_list());
        json_each(target, targets)
            if (is_ours_to_remove(roster, json_text(target, "name"), leaving))
                json_push(ours, json_of("name", json_text(target, "name")));
    }

    cJSON *going = json_list();
    bool is_shared = false;
    json_each(target,
              targets_among(targets_among(targets, json_get(req->state, purpose)), roster->registered)) {
        if (is_claimed_by_others(&roster->claims, json_text(target, "name")))
            is_shared = true;
        else
            json_push(going, target);
    }
    bool holds_claims = false;
    json_each(target, targets)
        holds_claims = holds_claims || claim_held(&roster->claims, json_text(target, "name"));

    const struct error *error = json_is_empty(going) ? NULL : deregister(req, roster, going);
    if (!error)
        error = claims_write(req, &roster->claims, NULL, NULL, target_names(targets));
    if (error || (is_shared && holds_claims))
        return look_again_unless(error);
    roster->registered = targets_except(roster->registered, going);
    json_set_text(req->state, purpose, "released");
    return done();
}
