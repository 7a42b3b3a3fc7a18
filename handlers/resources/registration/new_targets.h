/* The phase that registers new targets, and its undo. */
#pragma once

#include "resources/registration/change.h"

CHECKED struct progress register_targets(void *subject);
CHECKED struct progress take_out_new_targets(void *subject);
