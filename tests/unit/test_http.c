/* What lies under the platform: libcurl and TLS, against servers that these tests start on loopback. */
#include <arpa/inet.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/http.h"
#include "suite.h"

struct identity {
    EVP_PKEY *key;
    X509 *certificate;
};

static struct identity trusted, trusted_for_another_host, impostor;
static struct http_client client;

static struct identity self_signed(const char *name, const char *host)
{
    EVP_PKEY *key = EVP_EC_gen("P-256");
    X509 *certificate = X509_new();
    X509_NAME *subject = X509_get_subject_name(certificate);
    X509_EXTENSION *hosts = X509V3_EXT_conf_nid(NULL, NULL, NID_subject_alt_name, host);
    X509_set_version(certificate, X509_VERSION_3);
    X509_NAME_add_entry_by_txt(subject, "CN", MBSTRING_ASC, (const unsigned char *)name, -1, -1, 0);
    X509_set_issuer_name(certificate, subject);
    X509_gmtime_adj(X509_getm_notBefore(certificate), -3600);
    X509_gmtime_adj(X509_getm_notAfter(certificate), 3600);
    X509_set_pubkey(certificate, key);
    X509_add_ext(certificate, hosts, -1);
    X509_EXTENSION_free(hosts);
    X509_sign(certificate, key, EVP_sha256());
    return (struct identity){key, certificate};
}

/* The bundle is read once in a process, and has to outlast every test's arena. */
__attribute__((constructor)) static void trust_two_certificates(void)
{
    trusted = self_signed("Ours", "IP:127.0.0.1");
    trusted_for_another_host = self_signed("Other", "DNS:other.example");
    impostor = self_signed("Ours", "IP:127.0.0.1");
    FILE *bundle = tmpfile();
    if (!bundle || !PEM_write_X509(bundle, trusted.certificate) ||
        !PEM_write_X509(bundle, trusted_for_another_host.certificate) || fflush(bundle) != 0)
        abort();
    setenv("AWS_CA_BUNDLE", text_format("/proc/self/fd/%d", fileno(bundle)), true);
    signal(SIGPIPE, SIG_IGN);
    http_init();
    fclose(bundle);
}

struct server {
    int socket;
    const char *url;
    pid_t process;
};

/* It has its port, but refuses connections. */
static struct server idle_server(const char *scheme)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int bound = socket(AF_INET, SOCK_STREAM, 0);
    if (bound < 0 || bind(bound, (void *)&address, size) != 0 ||
        getsockname(bound, (void *)&address, &size) != 0)
        abort();
    return (struct server){
        bound, text_format("%s://127.0.0.1:%d/a%%3Ab?secret", scheme, ntohs(address.sin_port)), 0};
}

static BIO *accept_one(int listening, const struct identity *identity)
{
    BIO *connection = BIO_new_socket(accept(listening, NULL, NULL), BIO_CLOSE);
    if (!identity)
        return connection;
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    SSL_CTX_use_cert_and_key(context, identity->certificate, identity->key, NULL, true);
    return BIO_push(BIO_new_ssl(context, false), connection);
}

/* A request's body is one word: "echo!" gets the request back, "big!" too much, and "drop!" nothing. */
static void converse(BIO *connection)
{
    for (;;) {
        struct buffer request = {0};
        for (char byte = 0; byte != '!'; buffer_add_bytes(&request, &byte, 1))
            if (BIO_read(connection, &byte, 1) != 1)
                return;
        const char *body = buffer_text(&request);
        if (text_contains(body, "drop!"))
            return;
        if (text_contains(body, "big!"))
            body = text_format("%*s", HTTP_REPLY_LIMIT + 1, "");
        BIO_puts(connection,
                 text_format("HTTP/1.1 200 OK\r\nX-Mixed-Case: yes \r\nContent-Length: %zu\r\n\r\n%s",
                             strlen(body), body));
    }
}

static struct server start_server(const struct identity *identity)
{
    struct server server = idle_server(identity ? "https" : "http");
    if (listen(server.socket, 4) != 0 || (server.process = fork()) < 0)
        abort();
    while (server.process == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        BIO *connection = accept_one(server.socket, identity);
        converse(connection);
        BIO_free_all(connection);
    }
    return server;
}

static struct http_response put(struct server server, const char *body, millis timeout)
{
    return http_send(&client, &(struct http_request){"PUT", server.url, NULL, body, timeout});
}

static struct http_response last_put(struct server server, const char *body, millis timeout)
{
    struct http_response response = put(server, body, timeout);
    http_disconnect(&client);
    close(server.socket);
    if (server.process && kill(server.process, SIGKILL) == 0)
        waitpid(server.process, NULL, 0);
    return response;
}

TEST(a_put_keeps_its_url_and_has_no_content_type)
{
    struct http_response response = last_put(start_server(NULL), "echo!", MINUTES(1));
    assert_int_equal(response.status, 200);
    assert_string_equal(json_text(response.headers, "x-mixed-case"), "yes");
    assert_contains(response.body, "PUT /a%3Ab?secret HTTP/1.1");
    assert_contains(response.body, "Content-Length: 5");
    assert_lacks(response.body, "Content-Type");
}

TEST(tls_is_always_verified)
{
    assert_int_equal(last_put(start_server(&trusted), "echo!", MINUTES(1)).status, 200);
    assert_int_equal(last_put(start_server(&impostor), "echo!", MINUTES(1)).outcome, HTTP_HOPELESS);
    assert_int_equal(last_put(start_server(&trusted_for_another_host), "echo!", MINUTES(1)).outcome,
                     HTTP_HOPELESS);
}

TEST(a_request_that_never_left_is_not_sent)
{
    struct http_response refused = last_put(idle_server("http"), "echo!", MINUTES(1));
    assert_int_equal(refused.outcome, HTTP_NOT_SENT);
    assert_lacks(refused.problem, "secret");

    struct server no_handshake = idle_server("https");
    assert_int_equal(listen(no_handshake.socket, 1), 0);
    assert_int_equal(last_put(no_handshake, "echo!", 100).outcome, HTTP_NOT_SENT);
}

TEST(a_request_on_a_kept_connection_that_dies_is_not_sent_again)
{
    struct server server = start_server(NULL);
    assert_int_equal(put(server, "echo!", MINUTES(1)).status, 200);
    struct http_response response = last_put(server, "drop!", MINUTES(1));
    assert_int_equal(response.outcome, HTTP_BROKEN);
    assert_string_equal(response.problem, "the connection closed before the reply came");
}

TEST(a_reply_past_16_mib_is_refused_by_naming_the_limit)
{
    struct http_response response = last_put(start_server(NULL), "big!", MINUTES(1));
    assert_int_equal(response.outcome, HTTP_HOPELESS);
    assert_contains(response.problem, "16 MiB");
}
