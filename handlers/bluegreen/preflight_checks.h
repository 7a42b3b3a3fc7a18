/* The checks that say beforehand why a deployment could not work. Nothing here calls AWS. */
#pragma once

#include "bluegreen/preflight_subject.h"

#define FINDING_LISTENER_MISSING "ListenerMissing"

void preflight_check(const struct preflight *subject, struct findings *findings);
