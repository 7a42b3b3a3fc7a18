#include "group/identity.h"

#include <string.h>

#include "domain/deployment_group.h"
#include "domain/service.h"

const char *group_name_for(const struct request *req, const cJSON *properties)
{
    const char *identity = text_format("%s %s %s", req->owner, json_text(properties, "ApplicationName"),
                                       service_title(json_get(properties, "ECSServices.0")));
    return text_or(
        json_text(properties, "DeploymentGroupName"),
        text_format("%.40s-%.40s-%s", req->stack_name, req->logical_id, text_digest(identity, 12)));
}

bool group_could_have_name(const char *text)
{
    static const char allowed[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+=,.@_-";
    return *text && strlen(text) <= 100 && !text[strspn(text, allowed)];
}

bool group_names_service(const cJSON *group, const cJSON *properties)
{
    return group && json_alike(service_reference_of(group), json_get(properties, "ECSServices.0"));
}

struct reply group_of_service(struct request *req, const cJSON *properties)
{
    static const struct aws_batch_call describe = {AWS_CODEDEPLOY,         "BatchGetDeploymentGroups",
                                                   "deploymentGroupNames", 100,
                                                   "deploymentGroupsInfo", NULL};
    const cJSON *application = json_of("applicationName", json_text(properties, "ApplicationName"));
    struct reply names =
        aws_list(req->aws, AWS_CODEDEPLOY, "ListDeploymentGroups", application, "deploymentGroups");
    struct reply groups = names.error ? reply_unless(names, "ApplicationDoesNotExistException")
                                      : aws_describe(req->aws, &describe, application, names.body);
    json_each(group, groups.body)
        if (group_names_service(group, properties))
            return reply_of(group);
    return reply_error(groups.error);
}

static struct group_identity identify_new(struct request *req, const char *name)
{
    struct reply found = deployment_group_describe(req, json_text(req->properties, "ApplicationName"), name);
    if (!found.body && !found.error && json_flag(req->properties, "AdoptExisting") &&
        !json_get(req->properties, "DeploymentGroupName"))
        found = group_of_service(req, req->properties);
    return (struct group_identity){text_or(json_text(found.body, "deploymentGroupName"), name), found.body,
                                   found.error};
}

/* The id is only a name. The old properties say in which application, unless they were never applied. */
static struct reply describe_present(struct request *req)
{
    const char *application = json_text(req->properties, "ApplicationName");
    const char *old_application = text_or(json_text(req->old_properties, "ApplicationName"), application);
    struct reply found = reply_of(NULL);
    if (!req->is_rollback && !text_equal(old_application, application))
        found = deployment_group_describe(req, old_application, req->id);
    return found.body || found.error ? found : deployment_group_describe(req, application, req->id);
}

static bool keeps_name(const struct request *req, const cJSON *present)
{
    if (text_equal(group_name_for(req, req->properties), req->id))
        return true;
    /* An adopted group goes on under the name it came with, which the template never gave. */
    bool name_was_given = json_is(req->old_properties, "DeploymentGroupName", req->id) && !req->is_rollback;
    return !json_get(req->properties, "DeploymentGroupName") && !name_was_given &&
           group_names_service(present, req->properties);
}

/* One that has gone comes back under its old name, or the Delete of that id would take it for remains. */
static const char *name_for_missing(const struct request *req)
{
    const char *name = group_name_for(req, req->properties);
    bool is_unchanged =
        req->type == REQUEST_UPDATE && text_equal(name, group_name_for(req, req->old_properties));
    return is_unchanged && !json_get(req->properties, "DeploymentGroupName") && group_could_have_name(req->id)
               ? req->id
               : name;
}

struct group_identity group_identify(struct request *req)
{
    struct reply present = req->type == REQUEST_UPDATE ? describe_present(req) : reply_of(NULL);
    if (present.error)
        return (struct group_identity){.error = present.error};
    if (!present.body)
        return identify_new(req, name_for_missing(req));

    bool same_application =
        json_is(present.body, "applicationName", json_text(req->properties, "ApplicationName"));
    if (same_application && keeps_name(req, present.body))
        return (struct group_identity){req->id, present.body, NULL};
    if (!keeps_name(req, present.body) && !group_names_service(present.body, req->properties))
        return identify_new(req, group_name_for(req, req->properties));
    return (struct group_identity){
        .error = error_new("Deployment group %s cannot take a new %s: a service can have only one group, and "
                           "a replacement needs both a new name and another service. Remove the group from "
                           "the template in one update and add it in the next; traffic is unaffected.",
                           req->id, same_application ? "name" : "application")};
}
