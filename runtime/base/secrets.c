#include "base/secrets.h"

#include <stdlib.h>
#include <string.h>

#include "json.h"
#include "text.h"

/* Hiding anything shorter would garble messages, and show the secret by where the gaps fall. */
enum {
    SHORTEST_SECRET = 6,
    MOST_SECRETS = 32
};

/* Not in the arena: a secret has to outlive the step that came across it. */
static char *secrets[MOST_SECRETS];
static size_t count;

void secrets_add(const char *secret)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(secrets[i], secret))
            return;
    if (count < MOST_SECRETS)
        secrets[count++] = strdup(secret);
}

void secrets_forget(void)
{
    while (count > 0)
        free(secrets[--count]);
}

static const char *without(const char *text, const char *secret)
{
    if (!secret || strlen(secret) < SHORTEST_SECRET || !strstr(text, secret))
        return text;

    struct buffer hidden = {0};
    for (const char *found; (found = strstr(text, secret)); text = found + strlen(secret)) {
        buffer_add_bytes(&hidden, text, (size_t)(found - text));
        buffer_add(&hidden, "[hidden]");
    }
    buffer_add(&hidden, text);
    return buffer_text(&hidden);
}

/* The secret as it stands between the quotes of a JSON string. */
static const char *escaped(const char *secret)
{
    const char *quoted = json_print(json_string(secret));
    return text_slice(quoted + 1, strlen(quoted) - 2);
}

const char *secrets_hide(const char *text)
{
    text = without(text, getenv("AWS_SESSION_TOKEN"));
    text = without(text, getenv("AWS_SECRET_ACCESS_KEY"));
    text = without(text, getenv("AWS_ACCESS_KEY_ID"));
    for (size_t i = 0; i < count; i++)
        text = without(without(text, escaped(secrets[i])), secrets[i]);
    return text;
}
