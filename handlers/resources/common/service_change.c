#include "resources/common/service_change.h"

#include "bluegreen/how_to.h"
#include "bluegreen/live_images.h"
#include "bluegreen/release.h"
#include "resources/common/ownership.h"
#include "services/deployment.h"
#include "services/inventory.h"
#include "services/service_writes.h"
#include "services/tags.h"

static bool has_been_deployed_to(const cJSON *service)
{
    return is_deployment_id(json_text(service_primary(service), "externalId"));
}

/* Without task sets, ECS does not say who put the tasks there. */
static bool still_runs_its_first_tasks(const cJSON *service)
{
    return json_count(service, "taskSets") > 0 && !has_been_deployed_to(service);
}

static const struct error *check_target_group(const struct pair *earlier, const struct pair *pair)
{
    const char *live = service_target_group(earlier->service);
    if (!pair_includes(pair, live) || same_target_group(live, service_target_group(pair->service)))
        return NULL;
    return error_new("Service %s runs in target group %s, and this update gives that pair to %s, which would "
                     "start over in it. Keep the service's name and cluster, or give the new service a new "
                     "pair: see " HOW_TO_REPLACE_SERVICE ".",
                     service_title(earlier->service_ref), target_group_name(live),
                     service_title(pair->service_ref));
}

static struct reply owner_of_service(struct aws *aws, struct service_ref ref)
{
    struct reply described = service_describe_in_full(aws, ref);
    return (struct reply){ownership_owner(tags_from_list(json_get(described.body, "tags"))), described.error};
}

static const struct error *check_images(struct aws *aws, const struct pair *earlier, const struct pair *pair)
{
    struct reply old_owner = owner_of_service(aws, earlier->service_ref);
    if (old_owner.error)
        return old_owner.error;
    struct reply new_owner = owner_of_service(aws, pair->service_ref);
    if (new_owner.error)
        return new_owner.error;
    /* A Custom::BlueGreenService that replaces its own service has chosen the images by what was changed. */
    if (new_owner.body && json_alike(new_owner.body, old_owner.body))
        return NULL;

    struct image_sources sources = {.wanted = release_in_service(pair->service).task_definition,
                                    .live = release_in_service(earlier->service).task_definition};
    struct reply lost = images_to_keep(aws, sources);
    if (json_is_empty(lost.body))
        return lost.error;
    return error_new(
        "Service %s replaces %s, but not with its release: %s. Put the live images in the template. If a "
        "Custom::InitialValue holds the task definition, give it a new logical id: "
        "see " HOW_TO_REPLACE_SERVICE ".",
        service_title(pair->service_ref), service_title(earlier->service_ref),
        kept_images_summary(lost.body));
}

static const struct error *check_successor(struct aws *aws, struct pair earlier, const struct pair *pair)
{
    struct reply old = service_describe(aws, earlier.service_ref);
    earlier.service = old.body;
    /* The earlier name was a mistake, or its service is gone. */
    if (!old.body || !pair_includes(&earlier, service_target_group(earlier.service)))
        return old.error;

    const struct error *error = check_target_group(&earlier, pair);
    if (error || !pair->service)
        return error;
    if (still_runs_its_first_tasks(earlier.service) || has_been_deployed_to(pair->service))
        return NULL;
    return check_images(aws, &earlier, pair);
}

/* The service of the same cluster that runs in the pair, or NULL. */
static struct reply service_in_pair(struct aws *aws, const struct pair *pair)
{
    const char *cluster = pair->service_ref.cluster;
    struct reply services = reply_unless(cluster_service_arns(aws, cluster), "ClusterNotFoundException");
    if (services.body)
        services = services_describe(aws, cluster, services.body);
    json_each(service, services.body)
        if (pair_includes(pair, service_target_group(service)))
            return reply_of(service);
    return reply_error(services.error);
}

/* Naming a service that had a generated name replaces it, and no old properties show that to an adoption. */
static const struct error *check_adopted_for_present_service(struct aws *aws, const struct pair *pair)
{
    if (pair->service || !pair_has_targets(pair))
        return NULL;
    struct reply running = service_in_pair(aws, pair);
    if (!running.body)
        return running.error;
    return error_new(
        "Service %s does not exist, but the pair has targets, and those are %s's. ECSService needs "
        "the name that the running service has now, even a generated one. Do not give a native service "
        "another ServiceName, which replaces it: see " HOW_TO_ADOPT ".",
        service_title(pair->service_ref), service_ref_of(running.body).name);
}

const struct error *check_service_change(struct request *req, struct pair earlier, const struct pair *pair)
{
    if (req->type == REQUEST_CREATE && json_flag(req->properties, "AdoptExisting"))
        return check_adopted_for_present_service(req->aws, pair);
    if (req->type != REQUEST_UPDATE || req->is_rollback ||
        same_service(earlier.service_ref, pair->service_ref))
        return NULL;
    /* A service that runs in other target groups takes nothing over. */
    if (pair->service && !pair_includes(pair, service_target_group(pair->service)))
        return NULL;
    return check_successor(req->aws, earlier, pair);
}
