/*
 * A login that the template never had is somebody's decision, and not drift. An update that would remove it
 * is refused. A rollback cannot be refused, so it keeps the login.
 */
#pragma once

#include "resources/listener/job.h"

/* Not even a fixed response may replace it, since a rollback would then open the route. */
CHECKED const struct error *check_no_foreign_login_is_lost(const struct job *job);
/* In a rollback, puts such a login in front of the actions that are to come back. */
void keep_foreign_login(struct job *job);
