#include "resources/service/replacement.h"

#include "bluegreen/how_to.h"
#include "bluegreen/live_images.h"
#include "bluegreen/pair.h"
#include "bluegreen/propagation.h"
#include "bluegreen/release.h"
#include "bluegreen/traffic.h"
#include "resources/common/ownership.h"
#include "resources/service/group_traffic.h"
#include "resources/service/releases.h"
#include "services/service_writes.h"
#include "services/target_group.h"

/* A stored format: the new service's "cluster/name". */
#define REPLACED_BY OUR_TAG("replaced-by")

static struct reply group_of_old(struct request *req, const cJSON *old)
{
    struct reply group = service_group_find(req->aws, req->old_properties, service_in_id(req));
    if (!reply_is_empty(group))
        return group;
    return service_group_by_task_sets(req->aws, old);
}

static const struct error *is_outside_pair(struct request *req, const cJSON *old, const cJSON *target_group,
                                           bool *answer)
{
    struct reply group = group_of_old(req, old);
    if (group.error)
        return group.error;
    struct reply in_use = target_group_describe(req->aws, service_target_group(old));
    if (in_use.error)
        return in_use.error;

    const char *arn = json_text(target_group, "TargetGroupArn");
    struct pair pair = pair_named(group_target_groups(group.body), service_in_id(req));
    const char *old_load_balancer = json_text(in_use.body, "LoadBalancerArns.0");
    if (json_is(in_use.body, "TargetGroupArn", arn))
        *answer = false;
    else if (group.body)
        *answer = !pair_includes(&pair, arn);
    else /* The pair is unknown, but both of its groups are on one load balancer. */
        *answer = !json_is(target_group, "LoadBalancerArns.0", old_load_balancer);
    return NULL;
}

struct progress replacement_await_live_release(struct request *req)
{
    if (json_is(req->properties, "Deployment.LiveImages", "Replace"))
        return done();
    struct pair old = pair_named(NULL, service_in_id(req));
    struct reply service = service_describe(req->aws, old.service_ref);
    if (!service.body)
        return done_unless(service.error);
    old.service = service.body;
    struct progress progress = await_no_shift(req->run, &old);
    if (!is_done(progress))
        return progress;
    return await_steady(req->run, "the old service's release",
                        json_string(release_in_service(old.service).task_definition));
}

const struct error *replacement_keep_images(struct request *req, const char **task_definition)
{
    if (json_is(req->properties, "Deployment.LiveImages", "Replace"))
        return NULL;
    struct reply old = service_describe(req->aws, service_in_id(req));
    if (!old.body)
        return old.error;
    struct image_sources sources = {
        .wanted = *task_definition,
        .earlier = earlier_task_definition(req, *task_definition),
        .live = release_in_service(old.body).task_definition,
    };
    struct reply kept = images_to_keep(req->aws, sources);
    if (json_is_empty(kept.body))
        return kept.error;
    struct reply copy = definition_with_images(req->run, sources.wanted, kept.body);
    if (copy.body)
        *task_definition = json_text(copy.body, "");
    return copy.error;
}

const struct error *replacement_check_group(struct request *req, const cJSON *target_group)
{
    struct reply old = service_describe(req->aws, service_in_id(req));
    if (!old.body)
        return old.error;
    bool is_outside = false;
    const struct error *error = is_outside_pair(req, old.body, target_group, &is_outside);
    if (error || is_outside)
        return error;
    return error_new(
        "Another ServiceName or Cluster replaces service %s, and the new one would start in target "
        "group %s, which is not known to be outside the old one's pair. Keep the name and the "
        "cluster, or give the new service a new pair of target groups on a listener or rule of its own; "
        "see " HOW_TO_REPLACE_SERVICE ".",
        service_title(service_in_id(req)), json_text(target_group, "TargetGroupName"));
}

bool was_replaced(const cJSON *tags)
{
    return json_get(tags, REPLACED_BY) != NULL;
}

cJSON *without_replacement_mark(const cJSON *tags)
{
    cJSON *left = json_copy(tags);
    json_set(left, REPLACED_BY, NULL);
    return left;
}

static const struct error *service_has_traffic(struct aws *aws, const cJSON *service, bool *answer)
{
    struct reply in_use = target_group_describe(aws, service_target_group(service));
    if (in_use.error)
        return in_use.error;
    return target_group_has_traffic(aws, in_use.body, answer);
}

void warn_of_replaced_traffic(struct run *run, struct service_ref old)
{
    run_warn(run,
             "Service %s has been replaced, but still gets traffic, so the cleanup leaves it running. Once "
             "no listener forwards to it: %s",
             service_title(old), service_deletion_command(old));
}

const struct error *replacement_mark_old(struct service_job *job)
{
    struct request *req = job->req;
    struct reply old = service_describe_in_full(req->aws, service_in_id(req));
    const cJSON *tags = service_tags(old.body);
    if (!json_is(old.body, "status", "ACTIVE") || !is_owned_by(tags, req->owner))
        return old.error;

    /* A Delete's warning reaches only the log, so it is given here too. */
    bool has_traffic = false;
    const struct error *error = service_has_traffic(req->aws, old.body, &has_traffic);
    if (error)
        return error;
    if (has_traffic)
        warn_of_replaced_traffic(req->run, service_in_id(req));

    cJSON *marked = json_copy(tags);
    json_set_text(marked, REPLACED_BY, service_title(job->ref));
    return tags_write(req->aws, json_text(old.body, "serviceArn"), tags, marked);
}

const struct error *replaced_service_has_traffic(struct request *req, const cJSON *service, bool *answer)
{
    *answer = false;
    const char *title = json_text(service_tags(service), REPLACED_BY);
    if (!*title || request_ends_stack(req))
        return NULL;
    /* The tag outlives a replacement that was rolled back, but the new service does not. */
    struct service_ref named = {text_field(title, '/', 0), text_field(title, '/', 1)};
    struct reply successor = service_describe(req->aws, named);
    if (!successor.body)
        return successor.error;
    return service_has_traffic(req->aws, service, answer);
}
