/* The phase that keeps a pipeline's images, or says that they are being replaced. */
#pragma once

#include "bluegreen/deploy/context.h"

CHECKED struct progress keep_live_images(void *subject);
