/* A stack's rollback: brings back what ran before the reverted Update, if that Update changed it. */
#pragma once

#include "handler.h"

/* Done once the request follows a restoring deployment (see watch.h), or nothing is left to take back. */
CHECKED struct progress launch_restoration(struct request *req);
