#include "resources/group/removal.h"

#include "bluegreen/deployment_control.h"
#include "resources/common/letting_go.h"
#include "resources/group/identity.h"

static struct reply find_made_from(struct request *req, const void *details, const cJSON *properties)
{
    (void)details;
    struct reply found = group_describe_in(req, properties, group_name_for(req, properties));
    if (reply_is_empty(found) && json_flag(properties, "AdoptExisting"))
        return group_of_service_in(req, properties);
    return found;
}

static const char *arn_of(const struct request *req, const cJSON *group)
{
    return deployment_group_arn(req->aws, group_ref_of(group));
}

/* The tag calls have no error of their own for a group that is missing. */
static bool is_gone(struct request *req, const cJSON *group, const struct error *error)
{
    return error->kind == ERROR_FINAL &&
           reply_is_empty(deployment_group_describe(req->aws, group_ref_of(group)));
}

static struct progress end_deployment(struct run *run, const cJSON *group)
{
    struct blocking_deployment blocking =
        blocking_examine(run, blocking_in_group(run, group), group_service(group));
    if (blocking.error || !blocking.deployment)
        return done_unless(blocking.error);
    const struct error *error = deployment_free_group(run, blocking);
    if (error)
        return failed(error);
    return again("deployment %s to end", deployment_id(blocking.deployment));
}

static struct progress delete_group(struct request *req, const cJSON *group, const cJSON *properties)
{
    (void)properties;
    struct progress progress = end_deployment(req->run, group);
    if (error_has_code(progress.error, "DeploymentGroupDoesNotExistException"))
        return done();
    if (!is_done(progress))
        return progress;
    return done_unless(deployment_group_delete(req->aws, group_ref_of(group)));
}

static const struct owned_kind group_kind = {
    .noun = "group",
    .find_made_from = find_made_from,
    .arn_of = arn_of,
    .is_gone = is_gone,
    .remove = delete_group,
};

struct progress group_remove(struct request *req)
{
    struct reply found = reply_of(NULL);
    if (group_could_have_name(req->id))
        found = group_describe_in(req, req->properties, req->id);
    bool is_its_own_name = text_equal(req->id, group_name_for(req, req->properties));
    if (reply_is_empty(found) && !is_its_own_name)
        return let_go_of_remains(req, &group_kind);
    return let_go(req, &group_kind, found);
}

struct progress group_clear_failed_replacement(struct request *req)
{
    if (!req->is_rollback || !request_changes_service(req))
        return done();
    struct group_ref present = {json_text(req->properties, "ApplicationName"), req->id};
    return let_go_of_failed_replacement(req, &group_kind, deployment_group_arn(req->aws, present));
}
