/*
 * CodeDeploy's rollback has been seen to rewrite a rule without its authentication, which leaves it open to
 * everyone. So the routes' logins are noted before a rollback can begin, and looked for once it has ended.
 */
#pragma once

#include "bluegreen/pair.h"
#include "step.h"

/* Notes the logins of the pair's routes on the group's listeners, unless some have been noted already. */
CHECKED const struct error *logins_note(struct run *run, const cJSON *group);
bool logins_are_noted(struct run *run);
/* Fails if a noted route has none now. Either way the notes are then dropped. */
CHECKED struct progress logins_verify(struct run *run);
