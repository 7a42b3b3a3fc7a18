#include "resources/group/settings.h"

#include "resources/common/ownership.h"
#include "resources/common/shared_properties.h"

#define EC2_ONLY(name)                                                                          \
    {                                                                                           \
        name, PROPERTY_REFUSED, .doc = "it is for EC2 and on-premises deployments, not for ECS" \
    }

static const struct property style[] = {
    {"DeploymentType", PROPERTY_TEXT, .fallback = "BLUE_GREEN", .choices = TEXTS("BLUE_GREEN"),
     .doc = "ECS has no other"},
    {"DeploymentOption", PROPERTY_TEXT, .fallback = "WITH_TRAFFIC_CONTROL",
     .choices = TEXTS("WITH_TRAFFIC_CONTROL"), .doc = "ECS has no other"},
    {0},
};

static const struct property target_group[] = {
    {"Name", PROPERTY_TEXT, REQUIRED, .max = 32, .format = &target_group_name_format,
     .doc = "The target group"},
    {0},
};

static const struct property production_route[] = {
    {"ListenerArns", PROPERTY_TEXT, REQUIRED | LIST, .min_items = 1, .max_items = 1,
     .format = &listener_format, .doc = "The listener",
     .if_too_many = "CodeDeploy moves only one production listener. List the HTTPS one, and give the other a "
                    "redirect action to it in place of its forward"},
    {0},
};

static const struct property test_route[] = {
    {"ListenerArns", PROPERTY_TEXT, REQUIRED | LIST, .min_items = 1, .max_items = 1,
     .format = &listener_format, .doc = "The listener"},
    {0},
};

static const struct property pair_info[] = {
    {"TargetGroups", PROPERTY_OBJECT, REQUIRED | LIST, .min_items = 2, .max_items = 2,
     .members = target_group, .doc = "The pair"},
    {"ProdTrafficRoute", PROPERTY_OBJECT, REQUIRED, .members = production_route,
     .doc = "Where clients connect"},
    {"TestTrafficRoute", PROPERTY_OBJECT, .members = test_route,
     .doc = "Where a new release can be tried first"},
    {0},
};

static const struct property load_balancer_info[] = {
    {"TargetGroupPairInfoList", PROPERTY_OBJECT, REQUIRED | LIST, .min_items = 1, .max_items = 1,
     .members = pair_info, .doc = "The pair and its listeners"},
    EC2_ONLY("ElbInfoList"),
    EC2_ONLY("TargetGroupInfoList"),
    {0},
};

static const struct property ready_option[] = {
    {"ActionOnTimeout", PROPERTY_TEXT, .fallback = "CONTINUE_DEPLOYMENT",
     .choices = TEXTS("CONTINUE_DEPLOYMENT", "STOP_DEPLOYMENT"),
     .doc = "`STOP_DEPLOYMENT` waits for an approval before traffic moves"},
    {"WaitTimeInMinutes", PROPERTY_INTEGER, .fallback = "0", .max = 7200,
     .doc = "How long the approval may take; above 0 for `STOP_DEPLOYMENT`"},
    {0},
};

static const struct property termination[] = {
    {"Action", PROPERTY_TEXT, .fallback = "TERMINATE", .choices = TEXTS("TERMINATE"),
     .doc = "ECS has no other"},
    {"TerminationWaitTimeInMinutes", PROPERTY_INTEGER, .fallback = "5", .max = 2880,
     .doc = "How long the old tasks run on after traffic has moved"},
    {0},
};

static const struct property blue_green[] = {
    {"DeploymentReadyOption", PROPERTY_OBJECT, .fallback = "{}", .members = ready_option, .doc = "Approval"},
    {"TerminateBlueInstancesOnDeploymentSuccess", PROPERTY_OBJECT, .fallback = "{}", .members = termination,
     .doc = "The termination wait"},
    EC2_ONLY("GreenFleetProvisioningOption"),
    {0},
};

static const struct property alarm[] = {
    {"Name", PROPERTY_TEXT, REQUIRED, .max = 255, .doc = "A CloudWatch alarm's name"},
    {0},
};

static const struct property alarms[] = {
    {"Enabled", PROPERTY_BOOLEAN, .fallback = "false", .doc = "Whether a firing alarm stops a deployment"},
    {"IgnorePollAlarmFailure", PROPERTY_BOOLEAN, .fallback = "false",
     .doc = "Go on when an alarm's state cannot be read"},
    {"Alarms", PROPERTY_OBJECT, LIST, .max_items = 50, .members = alarm, .doc = "The alarms to watch"},
    {0},
};

static const struct property auto_rollback[] = {
    {"Enabled", PROPERTY_BOOLEAN, .fallback = "false", .doc = "Whether CodeDeploy rolls back by itself"},
    {"Events", PROPERTY_TEXT, LIST, .max_items = 3,
     .choices = TEXTS("DEPLOYMENT_FAILURE", "DEPLOYMENT_STOP_ON_ALARM", "DEPLOYMENT_STOP_ON_REQUEST"),
     .doc = "When it does"},
    {0},
};

static const struct property trigger[] = {
    {"TriggerName", PROPERTY_TEXT, REQUIRED, .doc = "The trigger's name"},
    {"TriggerTargetArn", PROPERTY_TEXT, REQUIRED, .format = &any_arn_format,
     .doc = "An SNS topic in the same Region"},
    {"TriggerEvents", PROPERTY_TEXT, REQUIRED | LIST, .max_items = 10,
     .choices = TEXTS("DeploymentStart", "DeploymentSuccess", "DeploymentFailure", "DeploymentStop",
                      "DeploymentRollback", "DeploymentReady", "InstanceStart", "InstanceSuccess",
                      "InstanceFailure", "InstanceReady"),
     .doc = "What is published"},
    {0},
};

const struct property group_properties[] = {
    {"ApplicationName", PROPERTY_TEXT, REQUIRED, .max = 100, .format = &application_format,
     .doc = "An application whose compute platform is ECS"},
    {"DeploymentGroupName", PROPERTY_TEXT, LOCAL, .max = 100, .format = &deployment_group_format,
     .doc = "By default, made from the stack, the logical id, the application and the service"},
    {"ServiceRoleArn", PROPERTY_TEXT, REQUIRED, .format = &any_arn_format,
     .doc = "The role that CodeDeploy assumes"},
    {"ECSServices", PROPERTY_OBJECT, REQUIRED | LIST, .min_items = 1, .max_items = 1,
     .members = service_properties, .api_name = "ecsServices", .doc = "The service"},
    {"LoadBalancerInfo", PROPERTY_OBJECT, REQUIRED, .members = load_balancer_info,
     .doc = "Where traffic is shifted"},
    {"DeploymentConfigName", PROPERTY_TEXT, .fallback = "CodeDeployDefault.ECSAllAtOnce", .max = 100,
     .format = &deployment_config_format, .doc = "How traffic is shifted"},
    {"DeploymentStyle", PROPERTY_OBJECT, .fallback = "{}", .members = style,
     .doc = "Blue/green with traffic control"},
    {"BlueGreenDeploymentConfiguration", PROPERTY_OBJECT, .fallback = "{}", .members = blue_green,
     .doc = "The waits before and after the shift"},
    {"AlarmConfiguration", PROPERTY_OBJECT, .fallback = "{}", .members = alarms,
     .doc = "Alarms that stop a deployment"},
    {"AutoRollbackConfiguration", PROPERTY_OBJECT, .fallback = "{}", .members = auto_rollback,
     .doc = "For deployments by others; `Custom::EcsDeployment` always rolls back"},
    {"TriggerConfigurations", PROPERTY_OBJECT, LIST, .max_items = 10, .members = trigger,
     .doc = "Notifications. No two share a name or a topic"},
    TAGS_PROPERTY,
    ADOPT_EXISTING_PROPERTY("the service's existing group"),
    PREFLIGHT_PROPERTY,
    {"OutdatedInstancesStrategy", PROPERTY_TEXT, LOCAL, .choices = TEXTS("UPDATE", "IGNORE"),
     .doc = "Accepted; it has no effect on ECS"},
    {"Deployment", PROPERTY_REFUSED, .doc = "a deployment is a Custom::EcsDeployment"},
    EC2_ONLY("AutoScalingGroups"),
    EC2_ONLY("Ec2TagFilters"),
    EC2_ONLY("Ec2TagSet"),
    EC2_ONLY("OnPremisesInstanceTagFilters"),
    EC2_ONLY("OnPremisesTagSet"),
    EC2_ONLY("TerminationHookEnabled"),
    {0},
};

static void check_triggers(const cJSON *triggers, struct mistakes *mistakes)
{
    for (const char *const *member = TEXTS("TriggerName", "TriggerTargetArn"); *member; member++)
        json_each(each, triggers) {
            const char *value = json_text(each, *member);
            if (*value && json_find(triggers, *member, value) != each)
                mistakes_add(mistakes, "TriggerConfigurations",
                             "has the %s %s twice; one trigger can have several TriggerEvents", *member,
                             value);
        }
}

const struct error *group_check_topics(const struct aws *aws, const cJSON *properties)
{
    const char *region = text_field(aws_arn(aws, "sns", ""), ':', 3);
    json_each(each, json_get(properties, "TriggerConfigurations")) {
        const char *topic = json_text(each, "TriggerTargetArn");
        if (!text_equal(text_field(topic, ':', 3), region))
            return error_new(
                "Trigger %s has the topic %s, but CodeDeploy takes only topics of its own Region, %s.",
                json_text(each, "TriggerName"), topic, region);
    }
    return NULL;
}

void group_check_properties(const cJSON *properties, struct mistakes *mistakes)
{
    static const char ready_path[] = "BlueGreenDeploymentConfiguration.DeploymentReadyOption";
    const cJSON *ready = json_get(properties, ready_path);
    if (json_is(ready, "ActionOnTimeout", "CONTINUE_DEPLOYMENT") && json_int(ready, "WaitTimeInMinutes") > 0)
        mistakes_add(mistakes, ready_path,
                     "has a WaitTimeInMinutes, which needs ActionOnTimeout: STOP_DEPLOYMENT");
    if (json_is(ready, "ActionOnTimeout", "STOP_DEPLOYMENT") && json_get(ready, "WaitTimeInMinutes") &&
        json_int(ready, "WaitTimeInMinutes") == 0)
        mistakes_add(mistakes, ready_path,
                     "has ActionOnTimeout: STOP_DEPLOYMENT, which needs a WaitTimeInMinutes above 0");
    if (json_flag(properties, "AlarmConfiguration.Enabled") &&
        json_count(properties, "AlarmConfiguration.Alarms") == 0)
        mistakes_add(mistakes, "AlarmConfiguration", "is enabled but has no Alarms");
    if (json_flag(properties, "AutoRollbackConfiguration.Enabled") &&
        json_count(properties, "AutoRollbackConfiguration.Events") == 0)
        mistakes_add(mistakes, "AutoRollbackConfiguration", "is enabled but has no Events");
    check_triggers(json_get(properties, "TriggerConfigurations"), mistakes);
    tags_check(properties, mistakes);
}

cJSON *group_settings(const cJSON *properties)
{
    cJSON *settings = schema_to_api(group_properties, properties, API_LOWER_CAMEL);
    /* An omitted member keeps its value in an update; only an empty list clears it. */
    json_edit_list(settings, "triggerConfigurations");
    json_edit_list(json_edit(settings, "alarmConfiguration"), "alarms");
    if (!json_flag(settings, "autoRollbackConfiguration.enabled"))
        json_set(json_edit(settings, "autoRollbackConfiguration"), "events", json_list());

    /* CodeDeploy refuses CONTINUE_DEPLOYMENT "when timeout is specified". */
    cJSON *ready = json_edit(settings, "blueGreenDeploymentConfiguration.deploymentReadyOption");
    if (json_is(ready, "actionOnTimeout", "CONTINUE_DEPLOYMENT"))
        json_set(ready, "waitTimeInMinutes", NULL);
    return settings;
}

cJSON *group_changes(const cJSON *properties, const cJSON *group, const cJSON *reverted)
{
    const cJSON *current = group_settings(schema_absorb(group_properties, group));
    const cJSON *wanted = group_settings(properties);
    const cJSON *attempted = NULL;
    if (reverted)
        attempted = group_settings(reverted);
    cJSON *changes = json_object();
    json_each(setting, wanted)
        if (!json_alike(setting, json_get(current, setting->string)) &&
            !json_alike(setting, json_get(attempted, setting->string)))
            json_set(changes, setting->string, setting);
    /* CodeDeploy checks a new service against the load balancer information in the same request. */
    if (json_get(changes, "ecsServices"))
        json_set(changes, "loadBalancerInfo", json_get(wanted, "loadBalancerInfo"));
    return changes;
}
