#include "bluegreen/preflight.h"

#include "services/deployment_group.h"
#include "services/routes.h"

struct gathering {
    struct run *run;
    struct findings *findings;
    const struct error *error;
};

/* What AWS refuses to describe is itself a finding; trouble in reaching AWS is not. */
static const cJSON *gather(struct gathering *gathering, const char *resource, struct reply reply)
{
    if (error_has_kind(reply.error, ERROR_FINAL))
        findings_add(gathering->findings,
                     (struct finding){"NotDescribed", SEVERITY_FAIL, resource, .text = reply.error->message});
    else
        gathering->error = downgrade_denial_to_warning(gathering->run, reply.error);
    return reply.body;
}

static const char *task_definition_to_check(const struct preflight *subject)
{
    if (subject->release)
        return subject->release->task_definition;
    if (subject->pair)
        return json_text(service_primary(subject->pair->service), "taskDefinition");
    return "";
}

static const struct error *gather_all(struct run *run, struct preflight *subject, struct findings *findings)
{
    struct gathering gathering = {run, findings, NULL};
    const char *application = json_text(subject->group, "applicationName");
    subject->application = gather(&gathering, application, application_describe(run->aws, application));

    const char *definition = task_definition_to_check(subject);
    if (!gathering.error && *definition)
        subject->task_definition =
            gather(&gathering, definition, task_definition_describe(run->aws, definition));

    const char *listener = group_production_listener(subject->group);
    if (!gathering.error && *listener)
        subject->routes =
            gather(&gathering, listener, routes_of_load_balancer(run->aws, load_balancer_of(listener)));

    const char *config = json_text(subject->group, "deploymentConfigName");
    bool needs_config = !subject->config && is_on_network_load_balancer(listener);
    if (!gathering.error && needs_config)
        subject->config = gather(&gathering, config, deployment_config_describe(run->aws, config));
    return gathering.error;
}

/* A listener may only be too new to show, which a caller can tell by this code and wait out. */
static const char *error_code(const struct findings *findings)
{
    findings_each(finding, findings)
        if (text_equal(finding->code, FINDING_LISTENER_MISSING))
            return "ListenerNotFound";
    return "";
}

static void warn_of(struct run *run, const struct findings *findings, enum severity severity)
{
    findings_each(finding, findings)
        if (finding->severity == severity)
            run_warn(run, "%s", finding_message(finding));
}

static void fail_on_outages(struct findings *findings)
{
    for (struct finding *finding = findings->first; finding; finding = finding->next)
        if (finding->predicts_outage)
            finding->severity = SEVERITY_FAIL;
}

const struct error *preflight_run(struct run *run, struct preflight subject, enum check_mode mode)
{
    if (mode == CHECK_OFF)
        return NULL;
    struct findings findings = {0};
    const struct error *error = gather_all(run, &subject, &findings);
    if (error)
        return error;
    const cJSON *too_new = json_find(subject.routes, RULES_ARE_HIDDEN, "true");
    if (too_new && mode != CHECK_WARN)
        return error_of(
            ERROR_FINAL, "ListenerNotFound",
            text_format(
                "The rules of %s cannot be read yet. (Pre-flight check; Preflight: Warn overrides it.)",
                arn_resource(route_listener(too_new))));
    preflight_check(&subject, &findings);

    /* The strictest choice that would let these findings pass. */
    const char *override = "Fail";
    if (*findings_summary(&findings, SEVERITY_FAIL))
        override = "Warn";
    if (mode == CHECK_STRICT)
        fail_on_outages(&findings);
    const char *failures = findings_summary(&findings, SEVERITY_FAIL);
    if (*failures && mode != CHECK_WARN)
        return error_of(
            ERROR_FINAL, error_code(&findings),
            text_format("%s (Pre-flight check; Preflight: %s overrides it.)", failures, override));
    warn_of(run, &findings, SEVERITY_FAIL);
    warn_of(run, &findings, SEVERITY_WARN);
    return NULL;
}
