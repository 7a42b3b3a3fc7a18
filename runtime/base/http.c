#include "base/http.h"

#include <ctype.h>
#include <curl/curl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/trust.h"
#include "text.h"

struct download {
    char *body; /* not in the arena, which would keep every size that it has outgrown */
    size_t length;
    size_t capacity;
    cJSON *headers;
    bool too_large;
};

void http_init(void)
{
    /* The host's openssl.cnf is for another OpenSSL, and the old table of ciphers for older programs. */
    if (!OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ADD_ALL_CIPHERS, NULL) ||
        curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        abort();
    /* The first context makes OpenSSL index its algorithms, which each process would otherwise do itself. */
    SSL_CTX_free(SSL_CTX_new(TLS_client_method()));
    trust_init();
}

static size_t receive_body(char *bytes, size_t size, size_t count, void *context)
{
    struct download *download = context;
    size_t needed = download->length + size * count;
    download->too_large = needed > HTTP_REPLY_LIMIT;
    if (download->too_large)
        return 0;
    if (needed >= download->capacity) {
        download->capacity = needed + needed / 4 + 1;
        char *grown = realloc(download->body, download->capacity);
        if (!grown)
            abort();
        download->body = grown;
    }
    memcpy(download->body + download->length, bytes, size * count);
    download->length = needed;
    return size * count;
}

static size_t receive_header(char *bytes, size_t size, size_t count, void *context)
{
    struct download *download = context;
    char *name = text_slice(bytes, size * count);
    char *colon = strchr(name, ':');
    if (colon) {
        *colon = '\0';
        for (char *letter = name; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        json_set_text(download->headers, name, text_trim(colon + 1));
    }
    return size * count;
}

static CURLcode apply_trust(CURL *handle, void *tls_context, void *unused)
{
    (void)handle, (void)unused;
    trust_apply(tls_context);
    return CURLE_OK;
}

static CURL *open_handle(bool bypass_proxy)
{
    CURL *handle = curl_easy_init();
    if (!handle)
        abort();
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(handle, CURLOPT_PATH_AS_IS, 1L);
    curl_easy_setopt(handle, CURLOPT_USERAGENT, "cfn-bluegreen/" CFN_BLUEGREEN_VERSION);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, 5L);
    curl_easy_setopt(handle, CURLOPT_MAXCONNECTS, 8L);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, receive_body);
    curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, receive_header);
    curl_easy_setopt(handle, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
    curl_easy_setopt(handle, CURLOPT_CAINFO, NULL);
    curl_easy_setopt(handle, CURLOPT_CAPATH, NULL);
    curl_easy_setopt(handle, CURLOPT_SSL_CTX_FUNCTION, apply_trust);
    if (bypass_proxy)
        curl_easy_setopt(handle, CURLOPT_PROXY, "");
    return handle;
}

void http_disconnect(struct http_client *client)
{
    /* A handle inherited through fork is only forgotten: closing it would end the parent's TLS sessions. */
    if (client->handle && client->opened_by == getpid())
        curl_easy_cleanup(client->handle);
    client->handle = NULL;
}

static struct curl_slist *header_lines(const cJSON *headers)
{
    /* A bare name removes a header that libcurl would add. A pre-signed URL may not cover Content-Type. */
    struct curl_slist *lines = curl_slist_append(NULL, "Expect:");
    if (!json_member(headers, "content-type"))
        lines = curl_slist_append(lines, "Content-Type:");
    json_each(header, headers)
        lines = curl_slist_append(lines, text_format("%s: %s", header->string, json_text(header, "")));
    return lines;
}

static enum http_outcome outcome_of(CURLcode code, bool sent)
{
    switch (code) {
    case CURLE_OK:
        return HTTP_ANSWERED;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
        return HTTP_HOPELESS;
    default:
        return sent ? HTTP_BROKEN : HTTP_NOT_SENT;
    }
}

/*
 * When a kept connection dies before the first byte of the reply, libcurl sends the request again by
 * itself, though the server may have acted on it. This runs before each sending, and refuses the second.
 */
static int send_only_once(void *context, char *address, char *local_address, int port, int local_port)
{
    (void)address, (void)local_address, (void)port, (void)local_port;
    int *sendings = context;
    return ++*sendings == 1 ? CURL_PREREQFUNC_OK : CURL_PREREQFUNC_ABORT;
}

static struct http_response perform(CURL *handle, const struct http_request *request)
{
    struct download download = {.headers = json_object()};
    struct curl_slist *headers = header_lines(request->headers);
    char problem[CURL_ERROR_SIZE] = "";
    int sendings = 0;

    curl_easy_setopt(handle, CURLOPT_URL, request->url);
    curl_easy_setopt(handle, CURLOPT_HTTPGET, 1L);
    if (request->body)
        curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request->body);
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(handle, CURLOPT_TIMEOUT_MS, (long)request->timeout);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, &download);
    curl_easy_setopt(handle, CURLOPT_HEADERDATA, &download);
    curl_easy_setopt(handle, CURLOPT_PREREQFUNCTION, send_only_once);
    curl_easy_setopt(handle, CURLOPT_PREREQDATA, &sendings);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, problem);
    CURLcode code = curl_easy_perform(handle);
    curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, NULL);
    curl_slist_free_all(headers);
    const char *body = download.body ? text_slice(download.body, download.length) : "";
    free(download.body);

    if (download.too_large)
        return (struct http_response){HTTP_HOPELESS,
                                      .problem = "the reply is larger than the limit of 16 MiB"};
    if (sendings > 1)
        return (struct http_response){HTTP_BROKEN, .problem = "the connection closed before the reply came"};
    struct http_response response = {
        .outcome = outcome_of(code, sendings > 0),
        .problem = text_format("%s", text_or(problem, curl_easy_strerror(code))),
        .headers = download.headers,
        .body = body,
        .length = download.length,
    };
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &response.status);
    return response;
}

struct http_response http_send(struct http_client *client, const struct http_request *request)
{
    if (!text_starts_with(request->url, "http://") && trust_problem())
        return (struct http_response){HTTP_HOPELESS, .problem = trust_problem()};

    if (!client->handle || client->opened_by != getpid()) {
        client->handle = open_handle(client->bypass_proxy);
        client->opened_by = getpid();
    }
    return perform(client->handle, request);
}
