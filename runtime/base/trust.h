/*
 * The certificate authorities that TLS trusts: AWS_CA_BUNDLE, or else the system's bundle. Parsing a whole
 * bundle would be most of a cold start, so a certificate is parsed only when a chain asks for its name.
 * All verification is still OpenSSL's.
 */
#pragma once

#include <openssl/ssl.h>

void trust_init(void);
/* Why nothing can be trusted, or NULL. */
const char *trust_problem(void);
void trust_apply(SSL_CTX *context);
