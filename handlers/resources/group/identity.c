#include "resources/group/identity.h"

#include <string.h>

#include "resources/common/shared_properties.h"

static struct service_ref service_in(const cJSON *properties)
{
    return service_named_in(json_get(properties, "ECSServices.0"));
}

static bool has_explicit_name(const struct request *req)
{
    return json_get(req->properties, "DeploymentGroupName") != NULL;
}

const char *group_name_for(const struct request *req, const cJSON *properties)
{
    const char *identity = text_format("%s %s %s", req->owner, json_text(properties, "ApplicationName"),
                                       service_title(service_in(properties)));
    return text_or(
        json_text(properties, "DeploymentGroupName"),
        text_format("%.40s-%.40s-%s", req->stack_name, req->logical_id, text_digest(identity, 12)));
}

bool group_could_have_name(const char *text)
{
    static const char allowed[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+=,.@_-";
    size_t length = strlen(text);
    if (length == 0 || length > 100)
        return false;
    return strspn(text, allowed) == length;
}

bool group_names_service(const cJSON *group, const cJSON *properties)
{
    return *group_service(group).name && same_service(group_service(group), service_in(properties));
}

bool request_changes_service(const struct request *req)
{
    return req->type == REQUEST_UPDATE &&
           !same_service(service_in(req->old_properties), service_in(req->properties));
}

struct reply group_describe_in(struct request *req, const cJSON *properties, const char *name)
{
    return deployment_group_describe(req->aws,
                                     (struct group_ref){json_text(properties, "ApplicationName"), name});
}

struct reply group_of_service_in(struct request *req, const cJSON *properties)
{
    const char *application = json_text(properties, "ApplicationName");
    if (!*application || !*service_in(properties).name)
        return reply_of(NULL);
    return deployment_group_of_service(req->aws, application, service_in(properties));
}

static struct group_identity identify_new(struct request *req, const char *name)
{
    struct reply found = group_describe_in(req, req->properties, name);
    bool adopts_any_name = json_flag(req->properties, "AdoptExisting") && !has_explicit_name(req);
    if (reply_is_empty(found) && adopts_any_name)
        found = group_of_service_in(req, req->properties);
    return (struct group_identity){text_or(json_text(found.body, "deploymentGroupName"), name), found.body,
                                   found.error};
}

static bool changes_application(const struct request *req)
{
    return !json_is(req->old_properties, "ApplicationName", json_text(req->properties, "ApplicationName"));
}

/* The id is only a name. The old properties say in which application, unless they were never applied. */
static struct reply describe_present(struct request *req)
{
    if (req->type != REQUEST_UPDATE)
        return reply_of(NULL);
    if (!req->is_rollback && changes_application(req)) {
        struct reply found = group_describe_in(req, req->old_properties, req->id);
        if (!reply_is_empty(found))
            return found;
    }
    return group_describe_in(req, req->properties, req->id);
}

static bool keeps_name(const struct request *req, const cJSON *present)
{
    if (text_equal(group_name_for(req, req->properties), req->id))
        return true;
    bool drops_explicit_name =
        json_is(req->old_properties, "DeploymentGroupName", req->id) && !req->is_rollback;
    if (has_explicit_name(req) || drops_explicit_name)
        return false;
    /* An adopted group goes on under the name it came with, which the template never gave. */
    return group_names_service(present, req->properties);
}

/* One that has gone comes back under its old name, or the Delete of that id would take it for remains. */
static const char *name_for_missing(const struct request *req)
{
    const char *name = group_name_for(req, req->properties);
    if (req->type != REQUEST_UPDATE || has_explicit_name(req))
        return name;
    if (text_equal(name, group_name_for(req, req->old_properties)) && group_could_have_name(req->id))
        return req->id;
    return name;
}

struct group_identity group_identify(struct request *req)
{
    struct reply present = describe_present(req);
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
