/* Gathers what the checks need, and acts on what they find. */
#include "domain/preflight.h"

#include "domain/deployment_group.h"
#include "domain/routes.h"

const struct error *preflight_excuse(struct request *req, const struct error *error)
{
    if (!error_has_kind(error, ERROR_DENIED))
        return error;
    run_warn(req->run, "A check was skipped. %s", error->message);
    return NULL;
}

/* What AWS refuses to describe is itself a finding; trouble in reaching AWS is not. */
static const struct error *gather(struct request *req, struct reply reply, const cJSON **fact,
                                  cJSON *failures)
{
    *fact = reply.body;
    if (!error_has_kind(reply.error, ERROR_FINAL))
        return preflight_excuse(req, reply.error);
    json_push_text(failures, text_format("%s.", reply.error->message));
    return NULL;
}

static const struct error *gather_all(struct request *req, struct preflight *subject, cJSON *failures)
{
    const char *production = group_listener(subject->group, "prodTrafficRoute");
    const char *definition =
        subject->release
            ? json_text(subject->release, "TaskDefinition")
            : json_text(service_primary(subject->pair ? subject->pair->service : NULL), "taskDefinition");
    const cJSON *application = json_of("applicationName", json_text(subject->group, "applicationName"));

    const struct error *error =
        gather(req, reply_part(codedeploy(req->aws, "GetApplication", application), "application"),
               &subject->application, failures);
    if (!error && *definition)
        error = gather(req, task_definition_describe(req, definition), &subject->task_definition, failures);
    if (!error && *production)
        error = gather(req, routes_of_load_balancer(req, load_balancer_of(production)), &subject->routes,
                       failures);
    if (!error && !subject->config && is_on_network_load_balancer(production))
        error =
            gather(req, deployment_config_describe(req, json_text(subject->group, "deploymentConfigName")),
                   &subject->config, failures);
    return error;
}

const struct error *preflight_run(struct request *req, struct preflight subject)
{
    if (req->is_rollback || json_is(req->properties, "Preflight", "Off"))
        return NULL;
    cJSON *failures = json_list();
    const struct error *error = gather_all(req, &subject, failures);
    if (error)
        return error;

    struct diagnosis diagnosis = preflight_judge(&subject);
    json_push_all(failures, diagnosis.failures);
    if (!json_is_empty(failures) && json_is(req->properties, "Preflight", "Fail"))
        return error_of(
            ERROR_FINAL, diagnosis.misses_listener ? "ListenerNotFound" : "",
            text_format("%s (Pre-flight check; Preflight: Warn overrides it.)", json_join(failures, " ")));
    json_push_all(failures, diagnosis.warnings);
    json_each(finding, failures)
        run_warn(req->run, "%s", json_text(finding, ""));
    return NULL;
}
