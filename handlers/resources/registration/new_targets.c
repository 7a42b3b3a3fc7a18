#include "resources/registration/new_targets.h"

#include "services/targets.h"

enum {
    SECONDS_FOR_A_TARGET_TO_BE_ACCEPTED = 120
};

/*
 * A Lambda group holds one function, so there the old one has to go first. It goes only once AWS has no other
 * complaint about the new one, since requests fail while the group is empty.
 */
static bool needs_room(const struct change *change, const struct error *refusal)
{
    if (!error_has_code(refusal, "TooManyTargets") || !json_is(change->group.group, "TargetType", "lambda"))
        return false;
    return !json_is_empty(change_outgoing(change));
}

static const struct error *displace(struct change *change, const cJSON *newcomers)
{
    change->state->displaced = json_copy(change_outgoing(change));
    const struct error *error = change_release_leaving(change);
    if (error)
        return error;
    return group_targets_add(change->req->run, &change->group, newcomers);
}

static bool lacks_invoke_permission(const struct error *refusal)
{
    return refusal && text_contains(refusal->message, "principal does not have permission");
}

/* A function's permission, an instance's start and a displaced function's leaving can all take a moment. */
static bool may_pass(const struct change *change, const struct error *refusal)
{
    if (error_has_code(refusal, "TooManyTargets"))
        return !json_is_empty(change->state->displaced) || request_defer_if_early(change->req);
    return error_has_code(refusal, "InvalidTarget") || lacks_invoke_permission(refusal);
}

static bool is_about_the_target(const struct error *refusal)
{
    if (error_has_code(refusal, "InvalidTarget") || error_has_code(refusal, "ValidationError"))
        return true;
    return lacks_invoke_permission(refusal);
}

static const struct error *with_remedy(const struct change *change, const struct error *refusal)
{
    if (lacks_invoke_permission(refusal))
        return error_explain(refusal, "The function needs an AWS::Lambda::Permission for "
                                      "elasticloadbalancing.amazonaws.com, on which this resource depends.");
    if (error_has_code(refusal, "TooManyTargets") && json_is(change->group.group, "TargetType", "alb"))
        return error_explain(refusal,
                             "The group holds one load balancer, and a swap would drop traffic. "
                             "Register the new one in a new target group, and point the listener there.");
    return refusal;
}

/* An instance is often replaced because it has stopped or is gone. The rollback then does without it. */
static const struct error *put_back_singly(struct change *change, const cJSON *missing)
{
    json_each(target, missing) {
        const struct error *error = group_targets_add(change->req->run, &change->group, json_list_of(target));
        if (!error)
            continue;
        if (!is_about_the_target(error))
            return error;
        run_warn(change->req->run, "Target %s could not be put back. %s", json_text(target, "name"),
                 error->message);
        json_push(change->state->refused, target);
    }
    return NULL;
}

static cJSON *with_names_of(const cJSON *known, const cJSON *targets)
{
    cJSON *all = targets_except(known, targets);
    json_each(target, targets)
        json_push(all, json_of("name", json_text(target, "name")));
    return all;
}

static cJSON *unregistered(const struct change *change)
{
    return targets_except(change->wanted, change->group.registered);
}

static struct progress register_missing(struct change *change, const cJSON *missing)
{
    struct request *req = change->req;
    struct change_state *state = change->state;
    state->added = with_names_of(state->added, missing); /* before the call, whose reply may be lost */
    const struct error *error = group_targets_add(req->run, &change->group, missing);
    if (needs_room(change, error))
        error = displace(change, missing);
    if (req->is_rollback && is_about_the_target(error))
        error = put_back_singly(change, missing);
    if (may_pass(change, error) &&
        run_may_wait(req->run, &state->refused_at, SECONDS_FOR_A_TARGET_TO_BE_ACCEPTED))
        return again("the load balancer to accept the targets (%s)", error->code);
    if (error)
        return failed(with_remedy(change, error));

    bool is_repeated = json_is_empty(targets_except(missing, state->accepted));
    state->accepted = with_names_of(state->accepted, targets_except(missing, state->refused));
    if (is_repeated)
        return again("the load balancer to list the new targets");
    return look_again();
}

struct progress register_targets(void *subject)
{
    struct change *change = subject;
    const cJSON *missing = targets_except(unregistered(change), change->state->refused);
    if (json_is_empty(missing))
        return done();
    /* If the earlier targets are not back, the stack's cleanup would delete the ones that serve. */
    return rollback_must_finish(change->req, register_missing(change, missing));
}

struct progress take_out_new_targets(void *subject)
{
    struct change *change = subject;
    struct request *req = change->req;
    /* A rollback keeps what it has put back. But a group that it emptied for one function needs the other. */
    if (json_is_empty(req->is_rollback ? change->state->displaced : change->state->added))
        return done();
    const struct error *error = change_read(change);
    if (error)
        return failed(error);
    if (req->is_rollback && json_is_empty(unregistered(change)))
        return done();

    /* A target of the old list that this request only put back is part of the earlier state. */
    const cJSON *added = targets_except(targets_among(change->wanted, change->state->added), change->earlier);
    cJSON *registered = targets_among(unregistered(change), change->state->accepted);
    json_push_all(registered, change->group.registered);
    change->group.registered = registered;
    error = group_targets_release(req->run, &change->group, added, CLAIM_MADE);
    if (error)
        return failed(error);
    return done_unless(change_put_back_displaced(change));
}
