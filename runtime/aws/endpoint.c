#include "aws/endpoint.h"

#include <stdlib.h>
#include <string.h>

static const struct partition {
    const char *region_prefix;
    const char *suffix;
    const char *dual_stack_suffix;
} partitions[] = {
    {"cn-", "amazonaws.com.cn", "api.amazonwebservices.com.cn"},
    {"eusc-de-", "amazonaws.eu", "api.amazonwebservices.eu"},
    {"us-iso-", "c2s.ic.gov", "api.aws.ic.gov"},
    {"us-isob-", "sc2s.sgov.gov", "api.aws.scloud"},
    {"eu-isoe-", "cloud.adc-e.uk", "api.cloud-aws.adc-e.uk"},
    {"us-isof-", "csp.hci.ic.gov", "api.aws.hci.ic.gov"},
    {"", "amazonaws.com", "api.aws"},
};

static const char *setting(const char *variable)
{
    return text_trim(text_or(getenv(variable), ""));
}

static bool is_on(const char *variable)
{
    return text_equal_any_case(setting(variable), "true");
}

static const char *configured_url(const char *variable)
{
    return is_on("AWS_IGNORE_CONFIGURED_ENDPOINT_URLS") ? "" : setting(variable);
}

bool endpoint_is_emulated(void)
{
    return text_starts_with(configured_url("AWS_ENDPOINT_URL"), "http://");
}

static struct endpoint overridden(const char *variable)
{
    const char *url = configured_url(variable);
    const char *host = text_field(url, '/', 2);
    if (!*host || !(text_starts_with(url, "https://") || text_starts_with(url, "http://")))
        return (struct endpoint){
            .error = error_new("%s must be a URL that starts with https:// or http://.", variable)};

    const char *origin = text_format("%s//%s", text_field(url, '/', 0), host);
    const char *path = url + strlen(origin);
    size_t length = strlen(path);
    return (struct endpoint){origin, host, text_slice(path, length - (length && path[length - 1] == '/')),
                             NULL};
}

struct endpoint endpoint_of(const struct service *service, const char *region)
{
    bool fips = is_on("AWS_USE_FIPS_ENDPOINT");
    bool dual_stack = is_on("AWS_USE_DUALSTACK_ENDPOINT");
    const char *variable = *configured_url(service->override) ? service->override : "AWS_ENDPOINT_URL";
    if (*configured_url(variable) && (fips || dual_stack))
        return (struct endpoint){
            .error = error_new("%s cannot be combined with %s: unset one of them.", variable,
                               fips ? "AWS_USE_FIPS_ENDPOINT" : "AWS_USE_DUALSTACK_ENDPOINT")};
    if (*configured_url(variable))
        return overridden(variable);

    const struct partition *partition = partitions;
    while (!text_starts_with(region, partition->region_prefix))
        partition++;
    if (service->fips_in_govcloud && !dual_stack && text_starts_with(region, "us-gov-"))
        fips = false;
    const char *host = text_format("%s%s.%s.%s", service->name, fips ? "-fips" : "", region,
                                   dual_stack ? partition->dual_stack_suffix : partition->suffix);
    return (struct endpoint){text_format("https://%s", host), host, "", NULL};
}
