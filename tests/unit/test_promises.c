/* The runtime's promises, each seen from outside: an event goes in, and calls and an answer come out. */
#include <signal.h>
#include <unistd.h>

#include "cfn/engine.h"
#include "cfn/provider.h"
#include "lambda/supervisor.h"
#include "sample.h"
#include "steps/schedule.h"
#include "suite.h"

static const char *work(const struct invocation *invocation)
{
    return verdict_print(engine_run(&scripted_platform, sample_types, invocation));
}

static struct supervisor supervisor = {.work = work};

static struct work_report work_in_a_worker(const struct invocation *invocation, millis deadline)
{
    return supervisor_run(&supervisor, invocation, deadline);
}

static struct progress do_as_named(struct request *req)
{
    if (json_is(req->properties, "Name", "crash"))
        raise(SIGKILL);
    if (json_is(req->properties, "Name", "exit"))
        _exit(3);
    while (json_is(req->properties, "Name", "hang"))
        pause();
    return succeed_at_once(req);
}

/* The supervisor keeps real time. */
static const cJSON *supervised_answer(const char *name)
{
    cJSON *event = sample_event("Update");
    json_set(event, "ResourceProperties", json_of("Name", name));
    sample_type.apply = do_as_named;
    script_clock = real_platform.now();
    struct invocation invocation = invocation_of(json_print(event));
    assert_null(provider_serve(&scripted_platform, work_in_a_worker, &invocation).error);
    const cJSON *answer = json_parse(script_call("PUT", -1)->body);
    assert_string_equal(json_text(answer, "PhysicalResourceId"), "thing-1");
    return answer;
}

TEST(cloudformation_is_answered_after_a_crash_and_the_next_event_is_served)
{
    assert_failure(supervised_answer("crash"), "killed by signal 9");
    assert_failure(supervised_answer("exit"), "exited with status 3");
    assert_success(supervised_answer("well"));
    pid_t worker = supervisor.worker;
    assert_success(supervised_answer(repeated("long", 100)));
    assert_int_equal(supervisor.worker, worker);
    supervisor_stop(&supervisor);
}

TEST(cloudformation_is_answered_after_a_hang)
{
    function_timeout = 300;
    assert_failure(supervised_answer("hang"), "still busy at the deadline");
    assert_int_equal(supervisor.worker, 0);
}

TEST(cloudformation_is_answered_for_an_unknown_type_and_bad_configuration)
{
    for (const char *const *request_type = TEXTS("Create", "Delete"); *request_type; request_type++) {
        cJSON *event = sample_event(*request_type);
        json_set_text(event, "ResourceType", "Custom::Simple");
        assert_contains(outcome_of(answer_to(event)),
                        text_equal(*request_type, "Create") ? "Did you mean Custom::Sample?" : "SUCCESS");
    }
    unsetenv("AWS_REGION");
    assert_failure(answer_to(sample_event("Create")), "AWS_REGION");
}

TEST(cloudformation_is_answered_though_the_put_fails_at_first)
{
    script_outage("PUT", HTTP_BROKEN);
    script_reply("PUT", 503, "");
    script_reply("PUT", 400, "<Error><Code>RequestTimeout</Code></Error>");
    script_reply("PUT", 200, "");
    assert_null(invoke(json_print(sample_event("Create"))).error);
    assert_int_equal(script_count("PUT"), 4);
}

TEST(only_an_undelivered_answer_is_a_function_error)
{
    script_reply("PUT", 200, "");
    script_reply("PUT", 500, "");
    const char *invalid = json_print(sample_event("Replace"));
    struct invocation_result delivered = invoke(invalid);
    assert_contains(delivered.response, "FAILED");
    assert_null(delivered.error);
    assert_contains(invoke(invalid).error, "could not be delivered");
}

static struct progress wait_50_minutes(struct request *req)
{
    return seconds_waited(req) < 3000 ? wait_for_ever(req) : succeed_at_once(req);
}

TEST(a_wait_outlasts_the_invocation_and_any_hop_may_run_twice)
{
    sample_type.apply = wait_50_minutes;
    assert_success(answer_to(sample_event("Create")));
    assert_in_range(seconds_passed(), 3000, 3000 + poll_pause(INT64_MAX) / 1000);
    assert_int_equal(script_count("Invoke"), 3);

    const struct call *hop = script_call("Invoke", 0);
    assert_contains(hop->url, "%3Afunction%3Aprovider%3Alive/invocations");
    assert_contains(hop->headers, quoted("'x-amz-invocation-type':'Event'"));
    assert_contains(hop->headers, "Lineage=1:a87bd80c:0");
    assert_success(answer_to_payload(hop->body));
}

static struct progress look_then_write(struct request *req)
{
    struct reply found = codedeploy(req->aws, "ListDeployments", NULL);
    if (found.error)
        return failed(found.error);
    return json_count(found.body, "deployments") ? succeed_at_once(req) : write_once(req);
}

TEST(reads_are_retried_and_a_write_is_never_resent_blindly)
{
    script_json_error("ListDeployments", 400, "ThrottlingException", "Slow down.");
    script_reply("ListDeployments", 502, "");
    script_outage("ListDeployments", HTTP_BROKEN);
    script_reply("ListDeployments", 200, "{'deployments':[]}");
    script_reply("ListDeployments", 200, "{'deployments':['d-1']}");
    script_outage("CreateDeployment", HTTP_BROKEN);
    sample_type.apply = look_then_write;
    assert_success(answer_to(sample_event("Create")));
    assert_int_equal(script_count("CreateDeployment"), 1);
}

static struct progress list_tasks(struct request *req)
{
    struct reply tasks = aws_list(req->aws, AWS_ECS, "ListTasks", json_of("cluster", "web"), "taskArns");
    return done_with(req, "thing-1", json_of("Tasks", json_join(tasks.body, " ")));
}

TEST(every_list_is_read_to_its_last_page)
{
    script_reply("ListTasks", 200, "{'taskArns':['a','b'],'nextToken':'2'}");
    script_reply("ListTasks", 200, "{'taskArns':[],'nextToken':'3'}");
    script_reply("ListTasks", 200, "{'taskArns':['c'],'nextToken':null}");
    sample_type.apply = list_tasks;
    assert_string_equal(json_text(answer_to(sample_event("Create")), "Data.Tasks"), "a b c");
    assert_string_equal(script_call("ListTasks", 2)->body, quoted("{'cluster':'web','nextToken':'3'}"));
}

TEST(secrets_never_reach_a_log_or_a_reason)
{
    const char *const *secrets =
        TEXTS("the-secret-access-key", "the-session-token", "AKIDEXAMPLE", "feedfacecafe", "open-sesame");
    script_json_error("CreateDeployment", 400, "Echo",
                      "the-secret-access-key the-session-token AKIDEXAMPLE open-sesame " SAMPLE_URL);
    cJSON *event = sample_event("Create");
    json_set_text(json_edit(event, "ResourceProperties"), "Password", "open-sesame");
    sample_type.apply = write_once;
    capture_log();
    const char *outcome = outcome_of(answer_to(event));
    const char *log = captured_log();
    assert_contains(outcome, "Echo: [hidden]");
    assert_contains(log, "Echo: [hidden]");
    for (; *secrets; secrets++)
        assert_lacks(text_format("%s %s", outcome, log), *secrets);
}

static struct progress quote_the_properties(struct request *req)
{
    return failed(error_new("Refused: %s", json_print(req->properties)));
}

TEST(a_secret_is_hidden_when_json_has_escaped_it)
{
    cJSON *event = sample_event("Create");
    json_set_text(json_edit(event, "ResourceProperties"), "Password", "open\"sesame\\");
    sample_type.apply = quote_the_properties;
    assert_failure(answer_to(event), quoted("'Password':'[hidden]'"));
}

TEST(a_users_text_cannot_forge_a_log_line)
{
    cJSON *event = sample_event("Delete");
    json_set_text(event, "LogicalResourceId", "A\"}\r\nforged");
    capture_log();
    answer_to(event);
    const char *plain = captured_log();
    assert_contains(plain, "A\"}\\x0d\\nforged");
    assert_lacks(plain, "\nforged");

    setenv("AWS_LAMBDA_LOG_FORMAT", "JSON", true);
    capture_log();
    answer_to(event);
    const cJSON *entry = json_parse(text_field(captured_log(), '\n', 0));
    assert_string_equal(json_text(entry, "level"), "INFO");
    assert_string_equal(
        json_text(entry, "message"),
        "A\"}\r\nforged: Delete of Custom::Sample begins (cfn-bluegreen " CFN_BLUEGREEN_VERSION ")");
}

TEST(a_response_url_must_be_https_unless_aws_is_emulated)
{
    cJSON *event = sample_event("Create");
    json_set_text(event, "ResponseURL", "http://127.0.0.1/answer");
    assert_contains(invoke(json_print(event)).error, "must be https");
    setenv("AWS_ENDPOINT_URL", "https://127.0.0.1", true);
    assert_contains(invoke(json_print(event)).error, "must be https");
    assert_int_equal(script_count("PUT") + script_count("DescribeStacks"), 0);
    setenv("AWS_ENDPOINT_URL", "http://127.0.0.1", true);
    assert_success(answer_to(event));
}

TEST(credentials_come_only_from_the_environment)
{
    unsetenv("AWS_ACCESS_KEY_ID");
    assert_failure(answer_to(sample_event("Create")), "no credentials");
    assert_int_equal(script_count("DescribeStacks"), 0);
}

TEST(events_may_be_wrapped_by_sns)
{
    const cJSON *record = json_with("Sns", json_of("Message", json_print(sample_event("Create"))));
    sample_type.apply = wait_50_minutes;
    assert_success(answer_to(json_with("Records", json_list_of(record))));
}

static const cJSON *answer_with_name(const char *request_type, const char *raw_json)
{
    cJSON *event = sample_event(request_type);
    json_set(event, "ResourceProperties", json_with("Name", cJSON_CreateRaw(raw_json)));
    return answer_to(event);
}

TEST(an_event_past_a_limit_fails_by_naming_it_but_a_delete_does_not)
{
    const char *const flawed[][2] = {
        {text_format("\"%s\"", repeated("12345678", 1 << 17)), "the limit is 1 MiB"},
        {text_format("%s%s", repeated("[", 5000), repeated("]", 5000)), "limit of 32 levels"},
        {"\"a\\u0000b\"", "\\u0000"},
        {"\"\xff\"", "not valid UTF-8"},
    };
    for (size_t i = 0; i < COUNT_OF(flawed); i++) {
        assert_failure(answer_with_name("Create", flawed[i][0]), flawed[i][1]);
        assert_success(answer_with_name("Delete", flawed[i][0]));
    }
}

TEST(what_is_no_request_at_all_is_a_function_error)
{
    for (const char *const *payload = TEXTS("", "{", "null", "[]", "{}", "{\"Records\":[]}"); *payload;
         payload++)
        assert_contains(invoke(*payload).error, "The event is ");
}

TEST(nothing_is_stored_so_the_payload_alone_carries_a_wait_on)
{
    sample_type.apply = wait_50_minutes;
    cJSON *event = sample_event("Create");
    json_set(event, "CfnBlueGreen",
             json("{'Version':2,'Hop':3,'Started':1699997000000,'Ends':1700000600000,"
                  "'State':{'sample':{'waitingSince':1699997010}}}"));
    assert_success(answer_to(event));
    assert_in_range(seconds_passed(), 10, 14);
}
