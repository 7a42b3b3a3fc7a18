/* What a request asks of the deployment engine. Nothing here calls AWS. */
#pragma once

#include "bluegreen/deploy/spec.h"
#include "handler.h"

struct deploy_spec spec_of_request(const struct request *req);
/* Of the properties that make up the release. Stored in markers, so it must never change for the same ones.
 */
const char *release_hash(const cJSON *properties);
