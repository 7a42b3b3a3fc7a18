/* Deleting or releasing a service. */
#pragma once

#include "resources/service/job.h"

CHECKED struct progress service_remove(struct request *req);
/* In a rollback, clears away the service that the reverted Update made under another name. */
CHECKED struct progress service_clear_failed_replacement(struct request *req);
