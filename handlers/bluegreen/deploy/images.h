/* The phase that keeps a pipeline's images, or says that they are being replaced. */
#pragma once

#include "bluegreen/deploy/context.h"

CHECKED struct progress keep_live_images(void *subject);
/* The owner's release under way is being stopped to make way, so the images that it brought are still due. */
void images_note_superseded(struct run *run);
