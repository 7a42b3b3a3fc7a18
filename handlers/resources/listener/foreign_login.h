/*
 * A login that the template never had is somebody's decision, and not drift. An update that would remove it
 * is refused, and so are the actions of that update's rollback.
 */
#pragma once

#include "resources/listener/job.h"

/* Not even a fixed response may replace it, since a rollback would then open the route. */
CHECKED const struct error *check_no_foreign_login_is_lost(const struct job *job);
/* In the rollback of an update that kept such a login, puts it in front of the action that comes back. */
void keep_foreign_login(struct job *job);
