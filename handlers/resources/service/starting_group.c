#include "resources/service/starting_group.h"

#include "bluegreen/how_to.h"
#include "bluegreen/pair.h"
#include "resources/service/group_traffic.h"
#include "resources/service/replacement.h"
#include "services/arn.h"
#include "services/deployment_group.h"
#include "services/inventory.h"
#include "services/target_group.h"

/* The listeners follow the group that was live, which need not be the one that the template names. */
static const struct error *check_comeback(struct service_job *job, const cJSON *target_group)
{
    bool has_traffic = false;
    const struct error *error = target_group_has_traffic(job->req->aws, target_group, &has_traffic);
    if (error)
        return error;
    if (!has_traffic)
        return error_new("Service %s is gone, and would start again in target group %s, which gets no "
                         "traffic. Name the group that does in LoadBalancers.",
                         service_title(job->ref), json_text(target_group, "TargetGroupName"));
    run_warn(job->req->run,
             "Service %s was gone, and is made again with the template's release. Whatever a pipeline had "
             "released since has to be released again.",
             service_title(job->ref));
    return NULL;
}

/* The cause says whose place it is. The usual reason is a name that differs from the running service's. */
static const struct error *place_is_taken(const struct service_job *job, const char *cause)
{
    return error_new("There is no service %s, and none was made, because %s. To take over a service that "
                     "runs there, give its Cluster and ServiceName, with AdoptExisting: true. A new service "
                     "needs a pair of its own; see " HOW_TO_REPLACE_SERVICE ".",
                     service_title(job->ref), cause);
}

static const struct error *check_is_empty(const struct service_job *job, const char *arn)
{
    struct reply targets = target_group_targets(job->req->aws, arn);
    if (json_is_empty(targets.body))
        return targets.error;
    return place_is_taken(job, text_format("target group %s has targets already", target_group_name(arn)));
}

static const struct error *check_is_in_no_other_pair(const struct service_job *job, const char *arn)
{
    const char *application = json_text(job->req->properties, "Deployment.ApplicationName");
    if (!*application)
        return NULL;
    struct reply groups = reply_unless(deployment_groups_of_application(job->req->aws, application),
                                       "ApplicationDoesNotExistException");
    json_each(group, groups.body) {
        struct pair pair = pair_named(group_target_groups(group), group_service(group));
        if (!pair_includes(&pair, arn) || same_service(pair.service_ref, job->ref))
            continue;
        struct reply other = service_describe(job->req->aws, pair.service_ref);
        if (other.error)
            return other.error;
        if (other.body)
            return place_is_taken(job, text_format("target group %s is of the pair of service %s",
                                                   target_group_name(arn), service_title(pair.service_ref)));
    }
    return groups.error;
}

/* The group is at weight 0 beside another, which gets all the traffic. */
static const struct error *check_idle_start(const struct service_job *job, const char *arn, const char *other)
{
    struct reply targets = target_group_targets(job->req->aws, other);
    if (targets.error)
        return targets.error;
    const char *name = target_group_name(other);
    if (json_is_empty(targets.body))
        return error_new(
            "The service would start in target group %s, but the traffic goes to %s, which has no "
            "targets. Name %s in LoadBalancers.",
            target_group_name(arn), name, name);
    if (json_flag(job->req->properties, "AdoptExisting"))
        return place_is_taken(job, text_format("the targets in %s have the traffic", name));
    run_warn(job->req->run,
             "Service %s starts in target group %s, but the traffic goes to the targets in %s.",
             service_title(job->ref), target_group_name(arn), name);
    return NULL;
}

static const struct error *check_traffic(const struct service_job *job, const cJSON *target_group)
{
    const char *arn = json_text(target_group, "TargetGroupArn");
    struct reply receivers = receivers_of_routes_naming(job->req->aws, target_group);
    if (json_is_empty(receivers.body) || json_has(receivers.body, arn))
        return receivers.error;
    return check_idle_start(job, arn, json_text(receivers.body, "0"));
}

const struct error *check_starting_group(struct service_job *job, const cJSON *target_group)
{
    const char *arn = json_text(target_group, "TargetGroupArn");
    const struct error *error = NULL;
    if (is_replacement(job))
        error = replacement_check_group(job->req, target_group);
    if (!error)
        error = check_is_empty(job, arn);
    if (!error)
        error = check_is_in_no_other_pair(job, arn);
    if (error)
        return error;
    if (job->req->type == REQUEST_UPDATE && !is_replacement(job))
        return check_comeback(job, target_group);
    return check_traffic(job, target_group);
}
