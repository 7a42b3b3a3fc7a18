#include "base/trust.h"

#include <errno.h>
#include <openssl/evp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/arena.h"
#include "text.h"

struct authority {
    struct authority *next;
    X509 *parsed;
    long length;
    unsigned char der[];
};

static struct authority *authorities;
static X509_STORE *store;
static const char *problem;

static const char *bundle_path(void)
{
    static const char *const system_bundles[] = {
        "/etc/pki/tls/certs/ca-bundle.crt",   /* Amazon Linux */
        "/etc/ssl/certs/ca-certificates.crt", /* Debian */
        "/etc/ssl/cert.pem",
    };
    const char *chosen = text_or(getenv("AWS_CA_BUNDLE"), NULL);
    for (size_t i = 0; !chosen && i < COUNT_OF(system_bundles); i++)
        if (access(system_bundles[i], R_OK) == 0)
            chosen = system_bundles[i];
    return text_or(chosen, system_bundles[0]);
}

static void add_authority(const struct buffer *base64)
{
    struct authority *added = arena_alloc(sizeof *added + base64->length / 4 * 3);
    added->length =
        EVP_DecodeBlock(added->der, (const unsigned char *)buffer_text(base64), (int)base64->length);
    if (added->length <= 0)
        return;
    added->next = authorities;
    authorities = added;
}

/* PEM_read would do, at four times the cost: it treats every block as though it held a private key. */
static void read_bundle(FILE *file)
{
    struct buffer base64 = {0};
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        if (text_starts_with(line, "-----END CERTIFICATE-----"))
            add_authority(&base64);
        if (strchr(line, '-')) /* a block begins or ends */
            base64.length = 0;
        else
            buffer_add_bytes(&base64, line, strcspn(line, " \t\r\n"));
    }
    free(line);
}

/* A cheap sieve: a certificate with this subject must hold the text of the subject's last part. */
static bool may_be_named(const struct authority *authority, const X509_NAME *name)
{
    int parts = X509_NAME_entry_count(name);
    if (parts == 0)
        return false;
    const ASN1_STRING *last = X509_NAME_ENTRY_get_data(X509_NAME_get_entry(name, parts - 1));
    return memmem(authority->der, (size_t)authority->length, ASN1_STRING_get0_data(last),
                  (size_t)ASN1_STRING_length(last));
}

static X509 *certificate_of(struct authority *authority)
{
    const unsigned char *der = authority->der;
    if (!authority->parsed)
        authority->parsed = d2i_X509(NULL, &der, authority->length);
    return authority->parsed;
}

/* Adds every match to the store, since an authority may have several certificates under one name. */
static int find_by_subject(X509_LOOKUP *lookup, X509_LOOKUP_TYPE type, const X509_NAME *name,
                           X509_OBJECT *result)
{
    X509 *match = NULL;
    for (struct authority *each = authorities; each && type == X509_LU_X509; each = each->next) {
        X509 *candidate = may_be_named(each, name) ? certificate_of(each) : NULL;
        if (candidate && X509_NAME_cmp(X509_get_subject_name(candidate), name) == 0 &&
            X509_STORE_add_cert(X509_LOOKUP_get_store(lookup), candidate))
            match = candidate;
    }
    if (!match || !X509_OBJECT_set1_X509(result, match))
        return 0;
    /* OpenSSL takes the result as borrowed, so give back the reference that setting it took. */
    X509_free(match);
    return 1;
}

void trust_init(void)
{
    static X509_LOOKUP_METHOD *method;
    method = X509_LOOKUP_meth_new("bundle, parsed on demand");
    store = X509_STORE_new();
    if (!method || !store || !X509_LOOKUP_meth_set_get_by_subject(method, find_by_subject) ||
        !X509_STORE_add_lookup(store, method))
        abort();
    /* As libcurl does: an intermediate in the bundle is an anchor too. */
    X509_STORE_set_flags(store, X509_V_FLAG_TRUSTED_FIRST | X509_V_FLAG_PARTIAL_CHAIN);

    const char *path = bundle_path();
    FILE *file = fopen(path, "r");
    const char *flaw = file ? "it holds no PEM certificate" : strerror(errno);
    if (file) {
        read_bundle(file);
        (void)fclose(file);
    }
    if (!authorities)
        problem = text_format("the CA bundle %s cannot be used (%s); set AWS_CA_BUNDLE", path, flaw);
}

const char *trust_problem(void)
{
    return problem;
}

void trust_apply(SSL_CTX *context)
{
    SSL_CTX_set1_cert_store(context, store);
}
