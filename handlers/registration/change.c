/*
 * The state: `added` names what this request registered, `displaced` is the function that it took out to
 * make room, `refusedAt` is when AWS first refused a target, `refused` lists what a rollback could not put
 * back, and `committed` says that old targets may be gone.
 */
#include "registration/change.h"

#include "domain/arn.h"
#include "domain/target_group.h"
#include "registration/targets.h"

enum {
    SECONDS_FOR_A_TARGET_TO_BE_ACCEPTED = 120,
    SECONDS_TO_REPORT_A_REFUSAL = 4,
    SECONDS_TO_FINISH_A_ROLLBACK = 8
};

/* Terraform has no physical id, so there the request's id is the Owner of the earlier input. */
static const char *earlier_owner(const struct request *req)
{
    return req->type == REQUEST_UPDATE && !req->expects_cleanup ? req->id : req->owner;
}

/* A rollback takes away only what the reverted Update registered, not what that found in place. */
static enum claim claim_to_remove(const struct request *req)
{
    return req->is_rollback ? CLAIM_MADE : CLAIM_FOUND;
}

static void compare_with_old(const struct request *req, struct change *change, const cJSON *listed)
{
    const cJSON *old = targets_listed(listed, change->roster.group);
    change->leaving = targets_except(roster_holdings(&change->roster, listed), change->wanted);
    /* A claim that neither list explains shows that the old one is from an update that failed. */
    bool was_applied = json_is_empty(targets_except(change->leaving, old));
    change->earlier = was_applied && !json_get(req->state, "displaced") ? old : NULL;
}

const struct error *change_read(struct request *req, struct change *change)
{
    *change = (struct change){0};
    struct roster *roster = &change->roster;
    const char *group = json_text(req->properties, "TargetGroupArn");
    const struct error *error = roster_read(req, group, roster);
    if (error || !roster->group)
        return error ? error : error_new("Target group %s does not exist.", group);

    change->wanted = targets_listed(json_get(req->properties, "Targets"), roster->group);
    if (json_is(roster->group, "TargetType", "lambda") && json_count(change->wanted, "") > 1)
        return error_new("Targets lists %ld functions, and a Lambda target group holds one.",
                         json_count(change->wanted, ""));

    const char *old_group = json_text(req->old_properties, "TargetGroupArn");
    change->moves_group = *old_group && !same_target_group(old_group, roster->arn);
    if (req->type == REQUEST_CREATE)
        return NULL;
    const cJSON *listed = change->moves_group ? NULL : json_get(req->old_properties, "Targets");
    if (!text_equal(earlier_owner(req), req->owner))
        error = roster_inherit(req, roster, earlier_owner(req), listed);
    compare_with_old(req, change, listed);
    return error;
}

/* The targets that the Update would take out of service in this group. */
static const cJSON *outgoing(const struct request *req, const struct change *change)
{
    const struct roster *roster = &change->roster;
    return roster_own(roster, targets_among(change->leaving, roster->registered), claim_to_remove(req));
}

/*
 * A Lambda group holds one function, so there the old one has to go first. It goes only once AWS has no other
 * complaint about the new one, since requests fail while the group is empty.
 */
static bool needs_room(const struct request *req, const struct change *change, const struct error *refusal)
{
    return error_has_code(refusal, "TooManyTargets") &&
           json_is(change->roster.group, "TargetType", "lambda") && !json_is_empty(outgoing(req, change));
}

static const struct error *displace(struct request *req, struct change *change, const cJSON *newcomers)
{
    json_set(req->state, "displaced", outgoing(req, change));
    const struct error *error = roster_release(req, &change->roster, change->leaving, claim_to_remove(req));
    return error ? error : roster_add(req, &change->roster, newcomers);
}

static bool lacks_invoke_permission(const struct error *refusal)
{
    return refusal && text_contains(refusal->message, "principal does not have permission");
}

/* A function's permission, an instance's start and a displaced function's leaving can all take a moment. */
static bool may_yet_be_accepted(struct request *req, const struct error *refusal)
{
    bool is_leaving = error_has_code(refusal, "TooManyTargets") && json_get(req->state, "displaced");
    return (is_leaving || error_has_code(refusal, "InvalidTarget") || lacks_invoke_permission(refusal)) &&
           request_seconds_in(req, "refusedAt") < SECONDS_FOR_A_TARGET_TO_BE_ACCEPTED &&
           run_seconds_left(req->run) > SECONDS_TO_REPORT_A_REFUSAL;
}

static void remember_added(struct request *req, const cJSON *targets)
{
    cJSON *added = targets_except(json_get(req->state, "added"), targets);
    json_each(target, targets)
        json_push(added, json_of("name", json_text(target, "name")));
    json_set(req->state, "added", added);
}

static bool is_about_the_target(const struct error *refusal)
{
    return error_has_code(refusal, "InvalidTarget") || error_has_code(refusal, "ValidationError") ||
           lacks_invoke_permission(refusal);
}

static const struct error *with_remedy(const struct change *change, const struct error *refusal)
{
    if (lacks_invoke_permission(refusal))
        return error_explain(refusal, "The function needs an AWS::Lambda::Permission for "
                                      "elasticloadbalancing.amazonaws.com, on which this resource depends.");
    if (error_has_code(refusal, "TooManyTargets") && json_is(change->roster.group, "TargetType", "alb"))
        return error_explain(refusal,
                             "The group holds one load balancer, and a swap would drop traffic. "
                             "Register the new one in a new target group, and point the listener there.");
    return refusal;
}

/* An instance is often replaced because it has stopped or is gone. The rollback then does without it. */
static const struct error *put_back_singly(struct request *req, struct change *change, const cJSON *missing)
{
    json_each(target, missing) {
        const struct error *error = roster_add(req, &change->roster, json_list_of(target));
        if (error && !is_about_the_target(error))
            return error;
        if (!error)
            continue;
        run_warn(req->run, "Target %s could not be put back. %s", json_text(target, "name"), error->message);
        json_push(json_edit_list(req->state, "refused"), target);
    }
    return NULL;
}

struct progress change_admit(struct request *req, struct change *change)
{
    const cJSON *missing = targets_except(targets_except(change->wanted, change->roster.registered),
                                          json_get(req->state, "refused"));
    if (json_is_empty(missing))
        return done();
    remember_added(req, missing); /* before the call, whose reply may be lost */
    const struct error *error = roster_add(req, &change->roster, missing);
    if (needs_room(req, change, error))
        error = displace(req, change, missing);
    if (req->is_rollback && is_about_the_target(error))
        error = put_back_singly(req, change, missing);
    if (error && may_yet_be_accepted(req, error))
        return again("the load balancer to accept the targets (%s)", error->code);
    return look_again_unless(with_remedy(change, error));
}

static bool must_be_healthy(const struct request *req, const struct change *change)
{
    if (json_get(req->properties, "WaitFor"))
        return json_is(req->properties, "WaitFor", "Healthy");
    return !json_is_empty(outgoing(req, change)) || json_get(req->state, "displaced") ||
           (change->moves_group && !req->is_rollback);
}

static bool has_ready_target(const struct change *change, const cJSON *targets)
{
    json_each(target, targets_among(change->roster.registered, targets))
        if (target_is_ready(target, change->roster.group))
            return true;
    return false;
}

/* A target that stays and is already ill holds nothing up, unless the last healthy one is leaving. */
static const cJSON *first_unready(const struct request *req, const struct change *change)
{
    cJSON *newcomers = targets_except(change->wanted, change->earlier);
    json_push_all(newcomers, json_get(req->state, "added"));
    if (!has_ready_target(change, change->wanted) && has_ready_target(change, outgoing(req, change)))
        json_push_all(newcomers, change->wanted);
    json_each(target, targets_among(change->roster.registered, newcomers))
        if (!target_is_ready(target, change->roster.group))
            return target;
    return NULL;
}

struct progress change_await_health(struct request *req, const struct change *change)
{
    const cJSON *unready = must_be_healthy(req, change) ? first_unready(req, change) : NULL;
    if (!unready)
        return done();
    const char *summary = target_health_summary(json_get(unready, "description"));
    if (!req->is_rollback || run_seconds_left(req->run) > SECONDS_TO_FINISH_A_ROLLBACK)
        return again("new targets to be healthy: %s", summary);
    run_warn(req->run, "The rollback stopped waiting although %s.", summary);
    return done();
}

static const struct error *leave_old_group(struct request *req)
{
    struct roster old;
    const struct error *error = roster_read(req, json_text(req->old_properties, "TargetGroupArn"), &old);
    if (error)
        return error;
    old = roster_seen_by(&old, earlier_owner(req));
    return roster_release(req, &old, roster_holdings(&old, json_get(req->old_properties, "Targets")),
                          claim_to_remove(req));
}

/* What was there already is claimed last, so that a failure leaves it alone. */
struct progress change_claim(struct request *req, struct change *change)
{
    const cJSON *present = targets_among(change->wanted, change->roster.registered);
    if (json_count(roster_own(&change->roster, present, CLAIM_FOUND), "") == json_count(present, ""))
        return done();
    /* Its last claimant may have been deregistering it meanwhile. */
    return look_again_unless(claims_write(req, &change->roster.claims, NULL, target_names(present), NULL));
}

/* Why a rollback must leave the reverted Update's targets in, or NULL. */
static const char *reason_to_keep_newer(const struct request *req, const struct change *change)
{
    if (!req->is_rollback || json_is_empty(change->wanted))
        return NULL;
    if (json_get(req->state, "refused") &&
        json_is_empty(targets_among(change->wanted, change->roster.registered)))
        return "None of the earlier targets could be put back";
    bool would_leave_none_healthy =
        !has_ready_target(change, change->wanted) && has_ready_target(change, outgoing(req, change));
    return must_be_healthy(req, change) && would_leave_none_healthy ? "None of the earlier targets is healthy"
                                                                    : NULL;
}

static const struct error *put_back_displaced(struct request *req, struct change *change)
{
    const cJSON *displaced = json_get(req->state, "displaced");
    return displaced ? roster_add(req, &change->roster, displaced) : NULL;
}

const struct error *change_commit(struct request *req, struct change *change)
{
    json_set_flag(req->state, "committed", true);
    const char *reason = reason_to_keep_newer(req, change);
    if (reason) {
        run_warn(req->run, "%s, so the newer ones stay.", reason);
        return put_back_displaced(req, change);
    }
    const struct error *error = roster_release(req, &change->roster, change->leaving, claim_to_remove(req));
    /* No Delete comes for the old group from Terraform, nor for the new one after a failed replacement. */
    if (!error && change->moves_group && (!req->expects_cleanup || req->is_rollback))
        return leave_old_group(req);
    return error;
}

const struct error *change_undo(struct request *req)
{
    /* A rollback keeps what it has put back. But a group that it emptied for one function needs the other. */
    const char *under_way = req->is_rollback ? "displaced" : "added";
    if (json_flag(req->state, "committed") || !json_get(req->state, under_way))
        return NULL;
    struct change change;
    const struct error *error = change_read(req, &change);
    if (error)
        return error;

    /* A target of the old list that this request only put back is part of the earlier state. */
    const cJSON *added = targets_among(change.wanted, json_get(req->state, "added"));
    error = roster_release(req, &change.roster, targets_except(added, change.earlier), CLAIM_MADE);
    return error ? error : put_back_displaced(req, &change);
}
