/*
 * A native service that is replaced starts over, with the template's first target group and task definition.
 * It sends the provider no event, so the resources that name it refuse on its behalf.
 */
#pragma once

#include "bluegreen/pair.h"
#include "handler.h"

/* `earlier` has the names in the old properties, and `pair` is as read from the new ones. */
CHECKED const struct error *check_service_change(struct request *req, struct pair earlier,
                                                 const struct pair *pair);
