#include "aws/endpoint.h"
#include "suite.h"

static const char *url_of(enum aws_service service, const char *region)
{
    struct endpoint endpoint = endpoint_of(service_of(service), region);
    return endpoint.error ? endpoint.error->message : text_format("%s%s", endpoint.origin, endpoint.path);
}

TEST(every_partition_has_its_suffixes)
{
    static const char *const partitions[][3] = {
        {"eu-west-1", "amazonaws.com", "api.aws"},
        {"xx-future-1", "amazonaws.com", "api.aws"},
        {"us-gov-west-1", "amazonaws.com", "api.aws"},
        {"cn-north-1", "amazonaws.com.cn", "api.amazonwebservices.com.cn"},
        {"eusc-de-east-1", "amazonaws.eu", "api.amazonwebservices.eu"},
        {"us-iso-east-1", "c2s.ic.gov", "api.aws.ic.gov"},
        {"us-isob-east-1", "sc2s.sgov.gov", "api.aws.scloud"},
        {"eu-isoe-west-1", "cloud.adc-e.uk", "api.cloud-aws.adc-e.uk"},
        {"us-isof-south-1", "csp.hci.ic.gov", "api.aws.hci.ic.gov"},
    };
    for (int dual_stack = 0; dual_stack <= 1; dual_stack++) {
        setenv("AWS_USE_DUALSTACK_ENDPOINT", dual_stack ? "true" : "false", true);
        for (size_t i = 0; i < COUNT_OF(partitions); i++)
            assert_string_equal(
                url_of(AWS_ECS, partitions[i][0]),
                text_format("https://ecs.%s.%s", partitions[i][0], partitions[i][1 + dual_stack]));
    }
}

TEST(fips_hosts_have_their_own_names_except_for_some_in_govcloud)
{
    setenv("AWS_USE_FIPS_ENDPOINT", "TRUE", true);
    assert_string_equal(url_of(AWS_ELB, "us-east-1"),
                        "https://elasticloadbalancing-fips.us-east-1.amazonaws.com");
    assert_string_equal(url_of(AWS_ECS, "us-gov-west-1"), "https://ecs-fips.us-gov-west-1.amazonaws.com");
    assert_string_equal(url_of(AWS_ELB, "us-gov-west-1"),
                        "https://elasticloadbalancing.us-gov-west-1.amazonaws.com");
    setenv("AWS_USE_DUALSTACK_ENDPOINT", "true", true);
    assert_string_equal(url_of(AWS_ELB, "us-gov-west-1"),
                        "https://elasticloadbalancing-fips.us-gov-west-1.api.aws");
}

TEST(a_services_own_override_wins_over_the_general_one)
{
    setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:4566/", true);
    setenv("AWS_ENDPOINT_URL_ELASTIC_LOAD_BALANCING_V2", " https://gateway.example:8443/elb/ ", true);
    assert_string_equal(url_of(AWS_ECS, "us-east-1"), "http://127.0.0.1:4566");
    assert_string_equal(url_of(AWS_ELB, "us-east-1"), "https://gateway.example:8443/elb");
    assert_string_equal(endpoint_of(service_of(AWS_ELB), "us-east-1").host, "gateway.example:8443");
}

TEST(overrides_can_be_switched_off)
{
    setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:4566", true);
    assert_true(endpoint_is_emulated());
    setenv("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS", "true", true);
    assert_false(endpoint_is_emulated());
    assert_string_equal(url_of(AWS_LAMBDA, "us-east-1"), "https://lambda.us-east-1.amazonaws.com");
}

TEST(a_bad_override_is_named)
{
    for (const char *const *url = TEXTS("localhost:4566", "ftp://host", "https://"); *url; url++) {
        setenv("AWS_ENDPOINT_URL_ECS", *url, true);
        assert_contains(url_of(AWS_ECS, "us-east-1"), "AWS_ENDPOINT_URL_ECS must be a URL");
    }
    setenv("AWS_USE_FIPS_ENDPOINT", "true", true);
    assert_contains(url_of(AWS_ECS, "us-east-1"),
                    "AWS_ENDPOINT_URL_ECS cannot be combined with AWS_USE_FIPS");
}
