/* The phase that creates a service. */
#pragma once

#include "resources/service/job.h"

CHECKED struct progress create_service(void *subject);
