/* The checks that only a deployment has, and the edges that a stack cannot easily be put in. */
#include "domain/preflight.h"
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

static struct preflight sound_deployment(void)
{
    pair = (struct pair){
        .members = {{"blue", "blue", json("{'TargetType':'ip'}"), NULL},
                    {"green", "green", json("{'TargetType':'ip'}"), NULL}},
        .service = json("{'deploymentController':{'type':'CODE_DEPLOY'}}"),
        .live = "blue",
        .idle = "green",
    };
    return (struct preflight){
        .group = json("{'loadBalancerInfo':{'targetGroupPairInfoList':[{'prodTrafficRoute':"
                      "{'listenerArns':['" ELB "listener/app/front/1/443']}}]}}"),
        .pair = &pair,
        .release = json("{'TaskDefinition':'web:2','ContainerName':'web','ContainerPort':80}"),
        .traffic_must_be_right = true,
        .task_definition = json("{'status':'ACTIVE','networkMode':'awsvpc','containerDefinitions':"
                                "[{'name':'web','portMappings':[{'containerPort':80,'hostPort':80}]}]}"),
        .routes = json("[" DEFAULT_ROUTE("443", ATTACHED) "]"),
    };
}

static const char *failures(struct preflight subject)
{
    return json_join(preflight_judge(&subject).failures, " ");
}

static const char *warnings(struct preflight subject)
{
    return json_join(preflight_judge(&subject).warnings, " ");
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
    subject.release = json("{'ContainerName':'app','ContainerPort':80}");
    assert_contains(failures(subject), "no container named app, only web");
    subject.release = json("{'ContainerName':'web','ContainerPort':81}");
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
