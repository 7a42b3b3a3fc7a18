/* Gathers what the pre-flight checks need, and acts on what they find. */
#pragma once

#include "bluegreen/preflight_checks.h"

/* Warns of each finding, or fails with them. The error's code is ListenerNotFound if one is missing. */
CHECKED const struct error *preflight_run(struct run *run, struct preflight subject, enum check_mode mode);
