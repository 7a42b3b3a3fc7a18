/* Deleting or releasing a listener or a rule. */
#pragma once

#include "resources/listener/kind.h"

CHECKED struct progress route_remove(struct request *req, const struct route_kind *kind);
/* In a rollback, clears away the route that the reverted Update made under another parent. */
CHECKED struct progress route_clear_failed_replacement(struct request *req, const struct route_kind *kind);
