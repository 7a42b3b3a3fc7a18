#include "sample.h"

#include "cfn/engine.h"
#include "cfn/provider.h"
#include "state.h"
#include "suite.h"

static const struct property properties[] = {
    {"Name", PROPERTY_TEXT, REQUIRED, .doc = "A name"},
    {"Password", PROPERTY_TEXT, SECRET, .doc = "A secret"},
    {0},
};

struct resource_type sample_type;
const struct resource_type *const sample_types[] = {&sample_type, NULL};
millis function_timeout;

void sample_reset(void)
{
    function_timeout = MINUTES(15);
    sample_type = (struct resource_type){
        .name = "Custom::Sample",
        .properties = properties,
        .serves_terraform = true,
        .apply = succeed_at_once,
        .remove = succeed_at_once,
    };
}

struct sample_state *sample_state(struct request *req)
{
    static const struct saved_field fields[] = {
        SAVED("text", struct sample_state, text),
        SAVED("waitingSince", struct sample_state, waiting_since),
        {0},
    };
    return run_state(req->run, (struct saved_struct){"sample", sizeof(struct sample_state), fields});
}

long seconds_waited(struct request *req)
{
    return run_seconds_since(req->run, &sample_state(req)->waiting_since);
}

struct progress succeed_at_once(struct request *req)
{
    return done_with(req, "thing-1", json_of("Name", json_text(req->properties, "Name")));
}

struct progress wait_for_ever(struct request *req)
{
    (void)req;
    return again("the kettle");
}

struct progress write_once(struct request *req)
{
    const struct error *error = codedeploy(req->aws, "CreateDeployment", json_object()).error;
    return error ? failed(error) : succeed_at_once(req);
}

struct progress stop_deployment(struct request *req)
{
    return done_unless(codedeploy(req->aws, "StopDeployment", json_object()).error);
}

long seconds_passed(void)
{
    return (script_clock - SCRIPT_EPOCH) / 1000;
}

cJSON *sample_event(const char *request_type)
{
    cJSON *event =
        json_of("RequestType", request_type, "ResponseURL", SAMPLE_URL, "StackId", SAMPLE_STACK, "RequestId",
                "request-1", "LogicalResourceId", "Thing", "ResourceType", "Custom::Sample");
    json_set(event, "ResourceProperties", json_of("Name", "new"));
    if (!text_equal(request_type, "Create"))
        json_set_text(event, "PhysicalResourceId", "thing-1");
    if (text_equal(request_type, "Update"))
        json_set(event, "OldResourceProperties", json_of("Name", "old"));
    return event;
}

cJSON *terraform_event(const char *action)
{
    cJSON *event =
        json("{'ResourceType':'Custom::Sample','Owner':'web','ResourceProperties':{'Name':'new'}}");
    json_set(event, "tf", json_of("action", action));
    return event;
}

struct invocation invocation_of(const char *payload)
{
    return (struct invocation){
        .request_id = "invocation-1",
        .function_arn = SAMPLE_FUNCTION,
        .trace_id = "Root=1-5759e988-bd862e3fe1be46a994272793;Lineage=1:a87bd80c:0",
        .started = script_clock,
        .deadline = script_clock + function_timeout,
        .payload = payload,
        .length = strlen(payload),
    };
}

static struct work_report work_in_this_process(const struct invocation *invocation, millis deadline)
{
    const char *verdict = verdict_print(engine_run(&scripted_platform, sample_types, invocation));
    if (script_clock > deadline)
        fail_msg("the worker would have been killed %ld ms ago", (long)(script_clock - deadline));
    return (struct work_report){.text = verdict};
}

struct invocation_result invoke(const char *payload)
{
    struct invocation invocation = invocation_of(payload);
    struct invocation_result result = provider_serve(&scripted_platform, work_in_this_process, &invocation);
    assert_true(script_clock <= invocation.deadline);
    return result;
}

const cJSON *answer_to_payload(const char *payload)
{
    long answers = script_count("PUT");
    struct invocation_result result = invoke(payload);
    while (text_contains(result.response, "HANDED_OVER"))
        result = invoke(script_call("Invoke", -1)->body);
    assert_string_equal(text_or(result.error, ""), "");
    assert_int_equal(script_count("PUT"), answers + 1);
    return json_parse(script_call("PUT", -1)->body);
}

const cJSON *answer_to(const cJSON *event)
{
    return answer_to_payload(json_print(event));
}

const char *outcome_of(const cJSON *answer)
{
    return text_trim(text_format("%s %s", json_text(answer, "Status"), json_text(answer, "Reason")));
}
