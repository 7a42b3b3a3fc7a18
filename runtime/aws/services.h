/* What differs between the AWS services: names, wire protocol and paging. */
#pragma once

#include "aws.h"

enum protocol {
    PROTOCOL_JSON,
    PROTOCOL_QUERY,
    PROTOCOL_REST
};

struct service {
    const char *name; /* in host names, signatures and IAM actions */
    enum protocol protocol;
    const char *version;  /* the query protocol's Version, or the prefix of X-Amz-Target */
    const char *override; /* the variable that replaces its endpoint */
    const char *page_request;
    const char *page_reply;
    bool fips_in_govcloud; /* its ordinary GovCloud host is the FIPS one */
};

const struct service *service_of(enum aws_service service);
