#include "aws/sigv4.h"

#include <ctype.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/arena.h"
#include "base/encoding.h"
#include "text.h"

struct pair {
    const char *name;
    const char *value;
    size_t position;
};

const char *sigv4_timestamp(millis now)
{
    enum {
        SIZE = 32
    };
    time_t seconds = now / 1000;
    struct tm utc;
    char *timestamp = arena_alloc(SIZE);
    (void)strftime(timestamp, SIZE, "%Y%m%dT%H%M%SZ", gmtime_r(&seconds, &utc));
    return timestamp;
}

static int by_name_then_value(const void *left, const void *right)
{
    const struct pair *one = left;
    const struct pair *other = right;
    int order = strcmp(one->name, other->name);
    return order ? order : strcmp(one->value, other->value);
}

static int by_name_then_position(const void *left, const void *right)
{
    const struct pair *one = left;
    const struct pair *other = right;
    int order = strcmp(one->name, other->name);
    return order ? order : (int)one->position - (int)other->position;
}

static const char *canonical_query(const char *query)
{
    char *rest = text_slice(query, strlen(query));
    struct pair *pairs = arena_alloc((strlen(query) + 1) * sizeof *pairs);
    size_t count = 0;
    while (rest && *rest) {
        char *value = strsep(&rest, "&");
        const char *name = strsep(&value, "=");
        pairs[count].name = percent_encode(percent_decode(name), "");
        pairs[count++].value = percent_encode(percent_decode(text_or(value, "")), "");
    }
    qsort(pairs, count, sizeof *pairs, by_name_then_value);

    struct buffer canonical = {0};
    for (size_t i = 0; i < count; i++)
        buffer_add_item(&canonical, "&", text_format("%s=%s", pairs[i].name, pairs[i].value));
    return buffer_text(&canonical);
}

static const char *lower_case(const char *text)
{
    char *lower = text_slice(text, strlen(text));
    for (char *letter = lower; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return lower;
}

static const char *single_spaced(const char *text)
{
    char *rest = text_slice(text, strlen(text));
    struct buffer spaced = {0};
    for (const char *word; (word = strsep(&rest, " \t\r\n"));)
        if (*word)
            buffer_add_item(&spaced, " ", word);
    return buffer_text(&spaced);
}

struct canonical_headers {
    struct buffer lines;
    struct buffer names;
};

static struct canonical_headers canonical_headers(const cJSON *headers)
{
    struct pair *pairs = arena_alloc((size_t)json_count(headers, "") * sizeof *pairs);
    size_t count = 0;
    json_each(header, headers) {
        pairs[count] = (struct pair){lower_case(header->string), single_spaced(json_text(header, "")), count};
        count++;
    }
    qsort(pairs, count, sizeof *pairs, by_name_then_position);

    struct canonical_headers canonical = {0};
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && text_equal(pairs[i].name, pairs[i - 1].name)) {
            buffer_add_item(&canonical.lines, ",", pairs[i].value);
        } else {
            buffer_add_item(&canonical.lines, "\n", text_format("%s:%s", pairs[i].name, pairs[i].value));
            buffer_add_item(&canonical.names, ";", pairs[i].name);
        }
    }
    return canonical;
}

/* Dot segments and doubled slashes go, as on AWS's side. Only an endpoint override can bring any. */
static const char *canonical_path(const char *path)
{
    char *rest = text_slice(path, strlen(path));
    char *normal = arena_alloc(strlen(path) + 3);
    char *end = normal;
    for (const char *segment; (segment = strsep(&rest, "/"));) {
        if (text_equal(segment, "..") && end > normal)
            *(end = strrchr(normal, '/')) = '\0';
        else if (!text_is_one_of(segment, TEXTS("", ".", "..")))
            end = stpcpy(stpcpy(end, "/"), segment);
    }
    if (end == normal || !*text_after_last(path, '/'))
        stpcpy(end, "/");
    return percent_encode(normal, "/");
}

const char *sigv4_canonical_request(const struct sigv4_request *request)
{
    struct canonical_headers headers = canonical_headers(request->headers);
    return text_format("%s\n%s\n%s\n%s\n\n%s\n%s", request->method, canonical_path(request->path),
                       canonical_query(request->query), buffer_text(&headers.lines),
                       buffer_text(&headers.names), sha256_hex(request->body, strlen(request->body)));
}

/* Kept, because looking the algorithm up costs several times what using it does. */
static EVP_MAC_CTX *hmac_context(void)
{
    static EVP_MAC_CTX *context;
    if (context)
        return context;
    OSSL_PARAM settings[] = {OSSL_PARAM_construct_utf8_string("digest", "SHA256", 0), OSSL_PARAM_END};
    EVP_MAC *algorithm = EVP_MAC_fetch(NULL, "HMAC", NULL);
    context = algorithm ? EVP_MAC_CTX_new(algorithm) : NULL;
    if (!context || !EVP_MAC_CTX_set_params(context, settings))
        abort();
    EVP_MAC_free(algorithm);
    return context;
}

static const unsigned char *hmac(const void *key, size_t key_length, const char *text)
{
    EVP_MAC_CTX *context = hmac_context();
    unsigned char *digest = arena_alloc(SHA256_DIGEST_LENGTH);
    if (!EVP_MAC_init(context, key, key_length, NULL) ||
        !EVP_MAC_update(context, (const unsigned char *)text, strlen(text)) ||
        !EVP_MAC_final(context, digest, &(size_t){0}, SHA256_DIGEST_LENGTH))
        abort();
    return digest;
}

const char *sigv4_authorization(const struct sigv4_request *request, const struct credentials *credentials)
{
    const char *date = text_field(request->timestamp, 'T', 0);
    const char *scope = text_format("%s/%s/%s/aws4_request", date, request->region, request->service);
    const char *canonical = sigv4_canonical_request(request);
    const char *to_sign = text_format("AWS4-HMAC-SHA256\n%s\n%s\n%s", request->timestamp, scope,
                                      sha256_hex(canonical, strlen(canonical)));

    const char *secret = text_format("AWS4%s", credentials->secret);
    const unsigned char *digest = hmac(secret, strlen(secret), date);
    const char *const chain[] = {request->region, request->service, "aws4_request", to_sign};
    for (size_t i = 0; i < COUNT_OF(chain); i++)
        digest = hmac(digest, SHA256_DIGEST_LENGTH, chain[i]);

    struct canonical_headers headers = canonical_headers(request->headers);
    return text_format("AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%s",
                       credentials->key_id, scope, buffer_text(&headers.names),
                       hex_encode(digest, SHA256_DIGEST_LENGTH));
}
