/* The document that tells CodeDeploy what to deploy. Nothing here calls AWS. */
#pragma once

#include "bluegreen/release.h"

struct appspec {
    struct release release;
    const cJSON *hooks; /* from lifecycle event to function; may be NULL */
};

const char *appspec_print(struct appspec appspec, const char *task_definition_arn);
/* False for any text that is not an AppSpec in JSON. */
bool appspec_parse(const char *content, struct appspec *appspec);
