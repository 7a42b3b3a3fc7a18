#include "resources/common/request_pair.h"

#include "bluegreen/agreement.h"
#include "bluegreen/deployment_control.h"
#include "bluegreen/ecs_routes.h"
#include "bluegreen/how_to.h"
#include "bluegreen/marker.h"
#include "bluegreen/propagation.h"
#include "bluegreen/traffic.h"
#include "resources/common/ownership.h"
#include "resources/common/service_change.h"

void pair_check_property(const cJSON *properties, struct mistakes *mistakes)
{
    if (same_target_group(json_text(properties, "TargetGroupArns.0"),
                          json_text(properties, "TargetGroupArns.1")))
        mistakes_add(mistakes, "TargetGroupArns", "must name two different target groups");
}

cJSON *pair_attributes(const struct pair *pair)
{
    return json_of("LiveTargetGroupArn", pair->live, "IdleTargetGroupArn", pair->idle);
}

const struct error *pair_read_from(struct request *req, const cJSON *properties, struct pair *pair)
{
    const struct error *error = pair_read(req->aws, json_get(properties, "TargetGroupArns"),
                                          service_named_in(json_get(properties, "ECSService")), pair);
    pair->service_may_be_new = req->type == REQUEST_CREATE;
    return error;
}

struct pair pair_as_it_is(struct request *req)
{
    struct pair pair;
    const struct error *error = pair_read_from(req, req->properties, &pair);
    if (error)
        run_note(req->run, "The pair could not be read. %s", error->message);
    return pair;
}

static const struct error *check_member(const struct pair_member *member, const char *load_balancer_arn)
{
    if (!member->group)
        return error_new("Target group %s does not exist. Correct TargetGroupArns.", member->reference);
    const char *attached_to = text_or(json_text(member->group, "LoadBalancerArns.0"), load_balancer_arn);
    if (!text_equal(attached_to, load_balancer_arn))
        return error_new(
            "Target group %s is attached to another load balancer, %s, and can have only "
            "one. Use a new pair of target groups, with a new service: see " HOW_TO_REPLACE_SERVICE ".",
            target_group_name(member->arn), arn_resource(attached_to));
    return NULL;
}

static void warn_of_wrong_service(struct request *req, const struct pair *earlier, const struct pair *pair)
{
    static const char advice[] =
        "Check ECSService: without the right one, a deployment under way cannot be seen.";
    const char *title = service_title(pair->service_ref);
    if (!pair->service && pair_has_targets(pair))
        run_warn(req->run, "Service %s was not found, although the pair has targets. %s", title, advice);

    bool is_elsewhere = *pair->serving.target_group && !pair->service_shows_live;
    /* If it is in the earlier pair, the service is the right one, and the new pair is what gets refused. */
    if (is_elsewhere && !req->is_rollback && !pair_includes(earlier, pair->serving.target_group))
        run_warn(req->run, "Service %s is in target group %s, which is not of the pair. %s", title,
                 target_group_name(pair->serving.target_group), advice);
}

const struct error *pair_require(struct request *req, const char *load_balancer_arn, struct pair *pair)
{
    const struct error *error = pair_read_from(req, req->properties, pair);
    for (int i = 0; i < 2 && !error; i++)
        error = check_member(&pair->members[i], load_balancer_arn);
    struct pair earlier = pair_named(json_get(req->old_properties, "TargetGroupArns"),
                                     service_named_in(json_get(req->old_properties, "ECSService")));
    if (!error)
        error = check_service_change(req, earlier, pair);
    if (!error)
        warn_of_wrong_service(req, &earlier, pair);
    return error;
}

/* The deployment that has put tasks in a group outside the pair, or NULL. */
static const char *deployment_outside(const struct pair *pair)
{
    json_each(task_set, json_get(pair->service, "taskSets")) {
        const char *id = json_text(task_set, "externalId");
        if (is_deployment_id(id) && !pair_includes(pair, task_set_target_group(task_set)))
            return id;
    }
    return NULL;
}

struct progress await_return_to_pair(struct request *req, const struct pair *pair)
{
    const char *id = deployment_outside(pair);
    if (!req->is_rollback || !id)
        return done();
    struct reply deployment = named_deployment_describe(req->run, id);
    if (!deployment.body || !is_of_same_stack(marker_of(deployment.body).owner, req->owner))
        return done_unless(deployment.error);
    const struct error *error = deployment_stop(req->run, deployment.body);
    if (error)
        return failed(error);
    return await_deployment_end(req->run, id);
}

struct progress await_settled_pair(struct request *req, struct pair *pair)
{
    struct progress progress = await_return_to_pair(req, pair);
    if (!is_done(progress))
        return progress;
    return await_agreement(req->run, pair);
}

void warn_of_unshifted_routes(struct request *req, const struct pair *pair, const cJSON *routes)
{
    struct findings findings = {0};
    json_each(route, routes)
        ecs_check_is_shifted(pair, route, &findings);
    findings_each(finding, &findings)
        run_warn(req->run, "%s", finding_message(finding));
}

struct progress confirm_written_routes(struct request *req)
{
    if (!traffic_has_unconfirmed_writes(req->run))
        return done();
    struct pair pair;
    const struct error *error = pair_read_from(req, req->properties, &pair);
    if (error)
        return failed(error);
    return traffic_confirm(req->run, &pair);
}
