/* A described task definition, made fit to be registered again. */
#include "aws/client.h"
#include "sample.h"
#include "services/task_definition.h"
#include "suite.h"

static struct reply as_request(const char *description)
{
    struct aws aws = aws_from_environment(&scripted_platform, SAMPLE_FUNCTION, "");
    aws.deadline = script_clock + MINUTES(1);
    script_reply("DescribeTaskDefinition", 200, description);
    const char *name = "";
    return task_definition_as_request(&aws, "web:1", &name);
}

TEST(members_that_ecs_adds_in_future_are_kept)
{
    struct reply request =
        as_request("{'taskDefinition': {'family': 'web', 'revision': 1, 'status': 'ACTIVE',"
                   "'containerDefinitions': [{'novel': [2, 1]}], 'novel': {'size': 0.5}},"
                   "'tags': [{'key': 'aws:cloudformation:stack-name', 'value': 'shop'}]}");
    assert_json(request.body,
                "{'family': 'web', 'containerDefinitions': [{'novel': [2, 1]}], 'novel': {'size': 0.5}}");
}

TEST(an_inactive_revision_gives_nothing)
{
    assert_true(reply_is_empty(as_request("{'taskDefinition': {'family': 'web', 'status': 'INACTIVE'}}")));
}
