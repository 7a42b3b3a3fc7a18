/* Values that must never be shown. AWS quotes rejected input in errors, so all outgoing text is checked. */
#pragma once

void secrets_add(const char *secret);
/* Forgets those added. The credentials in the environment stay hidden. */
void secrets_forget(void);
const char *secrets_hide(const char *text);
