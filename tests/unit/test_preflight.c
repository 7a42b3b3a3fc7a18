/* The checks that only a deployment has, and the edges that a stack cannot easily be put in. */
#include "bluegreen/preflight.h"
#include "suite.h"

#define ELB "arn:aws:elasticloadbalancing:us-east-1:111122223333:"
#define DEFAULT_ROUTE(listener, action)                                                                      \
    "{'RuleArn':'" ELB "listener-rule/app/front/1/" listener "/9','IsDefault':'true','Actions':[" action "]" \
    "}"
#define TO(group) "{'Type':'forward','TargetGroupArn':'" group "'}"
#define ATTACHED                                                                               \
    "{'Type':'forward','ForwardConfig':{'TargetGroups':[{'TargetGroupArn':'blue','Weight':1}," \
    "{'TargetGroupArn':'green','Weight':0}]}}"

static struct pair pair;
static struct release release;

static struct preflight sound_deployment(void)
{
    pair = (struct pair){
        .members = {{"blue", "blue", json("{'TargetType':'ip'}"), NULL},
                    {"green", "green", json("{'TargetType':'ip'}"), NULL}},
        .service_ref = {"main", "web"},
        .service = json("{'deploymentController':{'type':'CODE_DEPLOY'}}"),
        .live = "blue",
        .idle = "green",
    };
    release = (struct release){.task_definition = "web:2", .container_name = "web", .container_port = 80};
    return (struct preflight){
        .group = json("{'loadBalancerInfo':{'targetGroupPairInfoList':[{'prodTrafficRoute':"
                      "{'listenerArns':['" ELB "listener/app/front/1/443']}}]}}"),
        .pair = &pair,
        .release = &release,
        .traffic_must_be_right = true,
        .task_definition = json("{'status':'ACTIVE','networkMode':'awsvpc','containerDefinitions':"
                                "[{'name':'web','portMappings':[{'containerPort':80,'hostPort':80}]}]}"),
        .routes = json("[" DEFAULT_ROUTE("443", ATTACHED) "]"),
    };
}

static struct findings findings_of(struct preflight subject)
{
    struct findings findings = {0};
    preflight_check(&subject, &findings);
    return findings;
}

static const char *failures(struct preflight subject)
{
    struct findings findings = findings_of(subject);
    return findings_summary(&findings, SEVERITY_FAIL);
}

static const char *warnings(struct preflight subject)
{
    struct findings findings = findings_of(subject);
    return findings_summary(&findings, SEVERITY_WARN);
}

TEST(a_sound_deployment_has_no_finding)
{
    assert_string_equal(failures(sound_deployment()), "");
    assert_string_equal(warnings(sound_deployment()), "");
}

TEST(what_could_not_be_read_is_not_judged)
{
    struct preflight subject = {.group = sound_deployment().group};
    assert_string_equal(failures(subject), "");
    assert_string_equal(warnings(subject), "");
}

TEST(an_inactive_task_definition_fails_only_a_deployment)
{
    struct preflight subject = sound_deployment();
    cJSON *definition = json_copy(subject.task_definition);
    json_set_text(definition, "status", "INACTIVE");
    subject.task_definition = definition;
    assert_contains(failures(subject), "web:2 is inactive");
    subject.release = NULL;
    assert_string_equal(failures(subject), "");
}

TEST(a_release_needs_its_container_and_its_port)
{
    struct preflight subject = sound_deployment();
    release.container_name = "app";
    assert_contains(failures(subject), "no container named app, only web");
    release.container_name = "web";
    release.container_port = 81;
    assert_contains(failures(subject), "no mapping for port 81");
}

TEST(production_traffic_on_the_idle_group_fails_only_where_it_must_be_right)
{
    struct preflight subject = sound_deployment();
    subject.routes = json("[" DEFAULT_ROUTE("443", TO("green")) "]");
    assert_contains(failures(subject), "sends traffic to the idle group green");
    subject.traffic_must_be_right = false;
    assert_string_equal(failures(subject), "");
    assert_contains(warnings(subject), "sends traffic to the idle group green");
}

TEST(a_missing_production_listener_fails)
{
    struct preflight subject = sound_deployment();
    subject.routes = json("[" DEFAULT_ROUTE("80", TO("red")) "]");
    assert_contains(failures(subject), "listener/app/front/1/443 does not exist");
}

TEST(a_finding_has_a_code_a_severity_a_resource_a_text_and_a_remedy)
{
    struct preflight subject = sound_deployment();
    subject.routes = json("[" DEFAULT_ROUTE("443", TO("green")) "]");
    const struct finding *finding = findings_of(subject).first;
    assert_string_equal(finding->code, "ProductionRouteToIdleGroup");
    assert_int_equal(finding->severity, SEVERITY_FAIL);
    assert_string_equal(finding->resource, ELB "listener/app/front/1/443");
    assert_contains(finding->text, "sends traffic to the idle group green");
    assert_string_equal(finding->remedy, "point it at blue");
    assert_null(finding->next);
}
