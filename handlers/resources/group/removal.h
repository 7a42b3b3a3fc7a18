/* Deleting or releasing a deployment group. */
#pragma once

#include "handler.h"

CHECKED struct progress group_remove(struct request *req);
/* In a rollback, clears away the group that the reverted Update made for another service. */
CHECKED struct progress group_clear_failed_replacement(struct request *req);
