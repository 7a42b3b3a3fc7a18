/* AWS calls: what is sent, what is retried, and lists that take several calls. */
#include "aws/client.h"
#include "sample.h"
#include "suite.h"

static struct aws *client(millis time_allowed)
{
    static struct aws aws;
    aws = aws_from_environment(&scripted_platform, SAMPLE_FUNCTION, "Root=1-a;Parent=b\n");
    aws.deadline = script_clock + time_allowed;
    return &aws;
}

static struct reply call(enum aws_service service, const char *operation)
{
    return aws_call(client(MINUTES(10)), service, operation, NULL);
}

TEST(a_call_is_signed_with_the_token_and_passes_the_trace_on_unsigned)
{
    assert_null(call(AWS_ECS, "ListTasks").error);
    const struct call *sent = script_call("ListTasks", 0);
    const cJSON *headers = json_parse(sent->headers);
    assert_string_equal(sent->url, "https://ecs.us-east-1.amazonaws.com/");
    assert_string_equal(sent->body, "{}");
    assert_string_equal(json_text(headers, "x-amzn-trace-id"), "Root=1-a;Parent=b%0A");
    assert_contains(json_text(headers, "authorization"),
                    "AKIDEXAMPLE/20231114/us-east-1/ecs/aws4_request, "
                    "SignedHeaders=content-type;host;x-amz-date;x-amz-security-token;x-amz-target,");
}

TEST(an_error_keeps_its_operation_code_message_and_request_id)
{
    script_json_error("GetDeployment", 400, "com.amazon#DeploymentLimitExceededException", "Too many.");
    script_xml_error("ModifyRule", 400, "RuleNotFound");
    assert_string_equal(message_of(call(AWS_CODEDEPLOY, "GetDeployment").error),
                        "codedeploy:GetDeployment failed: DeploymentLimitExceededException: Too many. "
                        "(request id aws-request-1)");
    assert_string_equal(
        message_of(call(AWS_ELB, "ModifyRule").error),
        "elasticloadbalancing:ModifyRule failed: RuleNotFound: No. (request id aws-request-2)");
    assert_int_equal(script_count("GetDeployment") + script_count("ModifyRule"), 2);
}

TEST(a_denial_points_at_the_role)
{
    script_xml_error("DescribeRules", 403, "AccessDenied");
    assert_error(call(AWS_ELB, "DescribeRules").error, ERROR_DENIED, "Check the provider function's role.");
}

TEST(a_write_that_was_not_served_is_sent_again)
{
    script_outage("CreateDeployment", HTTP_NOT_SENT);
    script_json_error("CreateDeployment", 400, "ThrottlingException", "Slow down.");
    script_reply("CreateDeployment", 429, "");
    script_reply("CreateDeployment", 200, "{'deploymentId':'d-1'}");
    assert_json(call(AWS_CODEDEPLOY, "CreateDeployment").body, "{'deploymentId':'d-1'}");
}

TEST(a_write_that_may_have_been_served_is_uncertain)
{
    script_outage("CreateRule", HTTP_BROKEN);
    script_reply("CreateRule", 503, "<html>");
    script_xml_error("CreateRule", 400, "RequestTimeout");
    script_reply("CreateRule", 200, "<CreateRuleResponse><CreateRuleRe");
    for (long sent = 1; sent <= 4; sent++) {
        assert_true(error_has_kind(call(AWS_ELB, "CreateRule").error, ERROR_UNCERTAIN));
        assert_int_equal(script_count("CreateRule"), sent);
    }
}

TEST(a_reply_that_is_not_from_aws_never_reads_as_an_empty_one)
{
    script_reply("DescribeRules", 200, "<html><body>Sign in</body></html>");
    script_reply("ListTasks", 200, "'OK'");
    assert_error(call(AWS_ELB, "DescribeRules").error, ERROR_UNAVAILABLE, "holds no result");
    assert_error(call(AWS_ECS, "ListTasks").error, ERROR_UNAVAILABLE, "not a JSON object");
}

TEST(what_cannot_get_better_is_not_retried)
{
    script_outage("ListTasks", HTTP_HOPELESS);
    script_reply("DescribeTasks", 200, text_format("{'a':%s%s}", repeated("[", 32), repeated("]", 32)));
    assert_error(call(AWS_ECS, "ListTasks").error, ERROR_FINAL, "ecs.us-east-1.amazonaws.com");
    assert_error(call(AWS_ECS, "DescribeTasks").error, ERROR_FINAL, "limit of 32 levels");
    assert_int_equal(seconds_passed(), 0);
}

TEST(retries_back_off_are_signed_afresh_and_end)
{
    script_reply("ListTasks", 500, "");
    assert_error(call(AWS_ECS, "ListTasks").error, ERROR_UNAVAILABLE, "HTTP 500");
    assert_int_equal(script_count("ListTasks"), 9);
    assert_in_range(script_call("ListTasks", 1)->at - SCRIPT_EPOCH, 100, 200);
    assert_in_range(script_call("ListTasks", 8)->at - script_call("ListTasks", 7)->at, 10000, 20000);
    assert_string_not_equal(script_call("ListTasks", 0)->headers, script_call("ListTasks", 8)->headers);
}

TEST(a_throttled_call_waits_seconds_from_its_first_retry)
{
    script_reply("ListTasks", 429, "");
    assert_true(call(AWS_ECS, "ListTasks").error->is_throttling);
    assert_int_equal(script_count("ListTasks"), 9);
    for (int retry = 1; retry < 9; retry++)
        assert_in_range(script_call("ListTasks", retry)->at - script_call("ListTasks", retry - 1)->at, 1000,
                        8000);
}

TEST(pauses_are_jittered)
{
    millis first = backoff(9);
    bool varies = false;
    for (int round = 0; round < 50; round++)
        varies = varies || backoff(9) != first;
    assert_true(varies);
}

TEST(retries_use_the_time_there_is_and_no_more)
{
    script_reply("ListTasks", 500, "");
    assert_non_null(ecs(client(SECONDS(2)), "ListTasks", NULL).error);
    assert_in_range(script_clock - SCRIPT_EPOCH, 1750, 2000);

    script_silence("DescribeTasks");
    struct aws *aws = client(SECONDS(20));
    assert_true(error_has_kind(ecs(aws, "DescribeTasks", NULL).error, ERROR_UNAVAILABLE));
    assert_int_equal(script_clock, aws->deadline);
}

TEST(missing_settings_are_named_before_anything_is_sent)
{
    unsetenv("AWS_SECRET_ACCESS_KEY");
    assert_contains(message_of(call(AWS_ECS, "ListTasks").error), "no credentials");
    setenv("AWS_REGION", "us-east-1.example/", true);
    assert_contains(message_of(call(AWS_ECS, "ListTasks").error), "no usable AWS_REGION");
    assert_int_equal(script_count("ListTasks"), 0);
}

TEST(the_load_balancer_pages_by_marker)
{
    script_reply("DescribeRules", 200,
                 "<R><DescribeRulesResult><Rules/><NextMarker>a+b</NextMarker></DescribeRulesResult></R>");
    script_reply("DescribeRules", 200,
                 "<R><DescribeRulesResult><Rules><member>x</member></Rules></DescribeRulesResult></R>");
    assert_json(aws_list(client(MINUTES(1)), AWS_ELB, "DescribeRules", NULL, "Rules").body, "['x']");
    assert_contains(script_call("DescribeRules", 1)->body, "&Marker=a%2Bb");
}

TEST(a_list_that_breaks_off_or_loops_is_an_error)
{
    script_reply("ListTasks", 200, "{'taskArns':['a'],'nextToken':'same'}");
    script_reply("ListServices", 200, "{'serviceArns':['a'],'nextToken':'more'}");
    script_json_error("ListServices", 400, "InvalidParameterException", "Bad token.");
    assert_contains(message_of(aws_list(client(MINUTES(1)), AWS_ECS, "ListTasks", NULL, "taskArns").error),
                    "same page");
    struct reply broken = aws_list(client(MINUTES(1)), AWS_ECS, "ListServices", NULL, "serviceArns");
    assert_contains(message_of(broken.error), "Bad token.");
    assert_null(broken.body);
}

static cJSON *only_the_id(const cJSON *item)
{
    return json_copy(json_get(item, "id"));
}

TEST(ids_are_described_in_batches)
{
    struct aws_batch_call batches = {AWS_ECS, "DescribeTasks", "tasks", 2, "tasks", only_the_id};
    script_reply("DescribeTasks", 200, "{'tasks':[{'id':'a'},{'id':'b'}]}");
    script_reply("DescribeTasks", 200, "{'tasks':[{'id':'c'}]}");
    assert_json(aws_describe(client(MINUTES(1)), &batches, NULL, json_list()).body, "[]");
    assert_json(aws_describe(client(MINUTES(1)), &batches, json_of("cluster", "web"), json("[1,2,3]")).body,
                "['a','b','c']");
    assert_string_equal(script_call("DescribeTasks", 1)->body, quoted("{'cluster':'web','tasks':[3]}"));
}
