#include "bluegreen/propagation.h"

#include "services/arn.h"
#include "services/deployment.h"
#include "services/routes.h"
#include "services/tags.h"
#include "state.h"

enum {
    SECONDS_FOR_A_ROLE = 300,
    SECONDS_FOR_A_CERTIFICATE = 180,
    SECONDS_FOR_A_ROUTE = 60, /* as long as Terraform allows */
    SECONDS_BETWEEN_LOOKS = 3,
    SECONDS_TO_ACT = 10
};

struct propagation_state {
    long role_refused_at; /* for the first time */
    long route_missed_at; /* likewise */
    long route_last_missed_at;
    long certificate_missed_at;
    cJSON *doubts; /* [{what, digest, since}]: what await_steady was last shown, and since when */
};

static struct propagation_state *propagation_state(struct run *run)
{
    static const struct saved_field fields[] = {
        SAVED("roleRefusedAt", struct propagation_state, role_refused_at),
        SAVED("routeMissedAt", struct propagation_state, route_missed_at),
        SAVED("routeLastMissedAt", struct propagation_state, route_last_missed_at),
        SAVED("certificateMissedAt", struct propagation_state, certificate_missed_at),
        SAVED("doubts", struct propagation_state, doubts),
        {0},
    };
    return run_state(run, (struct saved_struct){"propagation", sizeof(struct propagation_state), fields});
}

static bool may_mean_new_role(const struct error *refusal)
{
    if (refusal->kind != ERROR_FINAL)
        return false;
    if (error_has_code(refusal, "InvalidTriggerConfigException") &&
        text_contains(refusal->message, "Topic ARN"))
        return true;
    return error_has_code(refusal, "InvalidRoleException") ||
           text_contains(refusal->message, "is not authorized to perform");
}

struct progress await_new_role(struct run *run, const struct error *refusal)
{
    if (!may_mean_new_role(refusal))
        return failed(refusal);
    if (run_may_wait(run, &propagation_state(run)->role_refused_at, SECONDS_FOR_A_ROLE))
        return again("IAM to propagate the deployment group's role");
    return failed(error_explain(refusal,
                                "CodeDeploy cannot use the group's ServiceRoleArn. The role must trust "
                                "codedeploy.amazonaws.com and have the policy AWSCodeDeployRoleForECS."));
}

struct progress await_new_route(struct run *run, struct progress progress)
{
    if (!is_route_not_found(progress.error))
        return progress;
    struct propagation_state *state = propagation_state(run);
    /* After a long while without a miss, this is another route, which gets its own time. */
    if (run_seconds_since(run, &state->route_last_missed_at) > SECONDS_FOR_A_ROUTE)
        state->route_missed_at = 0;
    state->route_last_missed_at = run_now(run);
    if (run_may_wait(run, &state->route_missed_at, SECONDS_FOR_A_ROUTE))
        return again("a new listener or rule to show (%s)", progress.error->code);
    return progress;
}

struct progress await_new_certificate(struct run *run, struct progress progress)
{
    if (!error_has_code(progress.error, "CertificateNotFound"))
        return progress;
    if (run_may_wait(run, &propagation_state(run)->certificate_missed_at, SECONDS_FOR_A_CERTIFICATE))
        return again("the load balancer to find a new certificate");
    return progress;
}

bool may_await_change(const struct run *run, long *since)
{
    return run_may_wait(run, since, SECONDS_FOR_A_CHANGE_TO_SHOW) && run_seconds_left(run) >= SECONDS_TO_ACT;
}

struct progress await_steady(struct run *run, const char *what, const cJSON *seen)
{
    cJSON *doubts = propagation_state(run)->doubts;
    cJSON *doubt = (cJSON *)json_find(doubts, "what", what);
    if (!doubt)
        doubt = json_push(doubts, json_of("what", what));

    const char *digest = text_digest(json_fingerprint(json_list_of(seen)), 16);
    long since = 0;
    if (json_is(doubt, "digest", digest))
        since = json_int(doubt, "since");
    bool may_be_stale = may_await_change(run, &since);
    json_set_text(doubt, "digest", digest);
    json_set_int(doubt, "since", since);
    if (!may_be_stale)
        return done();
    return with_pause(again("AWS to show any recent change to %s", what), SECONDS_BETWEEN_LOOKS);
}

struct progress await_steady_tags(struct run *run, const char *arn, const cJSON *tags)
{
    return await_steady(run, text_format("the tags of %s", arn_resource(arn)), tags);
}

static void drop_doubt(struct run *run, const char *what)
{
    cJSON *doubts = propagation_state(run)->doubts;
    cJSON_DetachItemViaPointer(doubts, (cJSON *)json_find(doubts, "what", what));
}

struct reply named_deployment_describe(struct run *run, const char *id)
{
    const char *what = text_format("deployment %s", id);
    struct reply deployment = deployment_describe(run->aws, id);
    if (deployment.body)
        drop_doubt(run, what);
    if (!reply_is_empty(deployment) || is_done(await_steady(run, what, NULL)))
        return deployment;
    return reply_error(
        error_of(ERROR_NOT_SHOWN_YET, "", text_format("CodeDeploy cannot find %s yet.", what)));
}

struct reply tags_read_patiently(struct run *run, const char *arn)
{
    const char *what = text_format("whether %s exists", arn_resource(arn));
    struct reply tags = tags_read(run->aws, arn);
    if (tags.body)
        drop_doubt(run, what);
    /* A listener or a rule is given longer, by await_new_route. */
    if (!error_has_kind(tags.error, ERROR_FINAL) || is_route_not_found(tags.error))
        return tags;
    if (is_done(await_steady(run, what, NULL)))
        return tags;
    return reply_error(error_of(ERROR_NOT_SHOWN_YET, "", tags.error->message));
}
