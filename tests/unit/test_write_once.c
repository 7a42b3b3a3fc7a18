/* A write that is built from a read is sent once, and nothing comes between the two. */
#include "aws/client.h"
#include "sample.h"
#include "suite.h"

static struct aws client(void)
{
    struct aws aws = aws_from_environment(&scripted_platform, SAMPLE_FUNCTION, "");
    aws.deadline = script_clock + MINUTES(10);
    return aws;
}

static const struct error *modify_rule(void)
{
    struct aws aws = client();
    return aws_call_once(&aws, AWS_ELB, "ModifyRule", NULL).error;
}

TEST(a_throttled_write_is_left_for_the_step_loop_to_sit_out)
{
    script_xml_error("ModifyRule", 400, "Throttling");
    const struct error *error = modify_rule();
    assert_true(error_has_kind(error, ERROR_UNAVAILABLE) && error->is_throttling);
    assert_int_equal(script_count("ModifyRule"), 1);
}

TEST(a_write_that_got_no_answer_calls_for_another_look)
{
    script_outage("ModifyRule", HTTP_NOT_SENT);
    script_outage("ModifyRule", HTTP_BROKEN);
    for (long sent = 1; sent <= 2; sent++) {
        assert_true(error_has_kind(modify_rule(), ERROR_UNCERTAIN));
        assert_int_equal(script_count("ModifyRule"), sent);
    }
}

TEST(a_refusal_stays_final)
{
    script_xml_error("ModifyRule", 400, "ValidationError");
    assert_true(error_has_kind(modify_rule(), ERROR_FINAL));
}

static const struct error *object(void *reason)
{
    return error_of(ERROR_CANCELLED, "", reason);
}

TEST(a_cancel_is_known_before_the_read)
{
    struct aws aws = client();
    assert_null(aws_clear_to_write(&aws));
    static char reason[] = "No longer wanted.";
    aws.hooks = (struct aws_hooks){.context = reason, .before_write = object};
    assert_error(aws_clear_to_write(&aws), ERROR_CANCELLED, reason);
}
