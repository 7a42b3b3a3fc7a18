/* The template owns a task definition's settings, and a pipeline may own its images. This joins the two. */
#pragma once

#include "step.h"

/* Each is a task definition's "family:revision". */
struct image_sources {
    const char *wanted;
    const char *earlier; /* what was wanted before; an image that differs from it is meant to change */
    const char *live;
    /* Optional. A deployment that is being tried again: what it deployed, and what it was rolled back to. */
    const char *attempted;
    const char *attempt_replaced;
};

/* [{name, live, wanted}]: the containers that are to keep a live image other than the wanted one. */
CHECKED struct reply images_to_keep(struct aws *aws, struct image_sources sources);
/* "container web runs repo:7, where the template has repo:1; ...". */
const char *kept_images_summary(const cJSON *kept);
/* The "family:revision" of a copy of `wanted` with those images. It is registered unless there is one. */
CHECKED struct reply definition_with_images(struct run *run, const char *wanted, const cJSON *kept);
