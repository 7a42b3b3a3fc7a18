/*
 * Gathers the larger parts of OpenSSL that a client of AWS has no use for. Linux maps a program's code 64 KiB at a
 * time, so code that never runs still takes memory if it lies beside code that does.
 *
 * Nothing is left out: whatever is named here works as before, and a name that matches nothing does no harm.
 * Avoid patterns that match a *_err.o or a *_prov.o, since those run at every start.
 */
SECTIONS
{
    .text.seldom_run :
    {
        /* TLS as a server, over UDP, or with a key of the client's own. */
        *libssl.a:*_srvr.o(.text)
        *libssl.a:*-d1_lib.o(.text)
        *libssl.a:*-statem_dtls.o(.text)
        *libssl.a:*-ssl_rsa.o(.text)
        *libcrypto.a:*-mb-*.o(.text)

        /* Writing keys, reading them from files, and printing. */
        *libcrypto.a:*-encode_key2*.o(.text)
        *libcrypto.a:*-http_client.o(.text)
        *libcrypto.a:*-p12_*.o(.text)
        *libcrypto.a:*-pem_lib.o(.text)
        *libcrypto.a:*-pk7_*.o(.text)
        *libcrypto.a:*-pvkfmt.o(.text)
        *libcrypto.a:*-store_lib.o(.text)
        *libcrypto.a:*-ui_lib.o(.text)
        *libcrypto.a:*_prn.o(.text)

        /* Other ciphers and digests, and the interface to AES from before OpenSSL 3. */
        *libcrypto.a:*-aria.o(.text)
        *libcrypto.a:*-cfb*.o(.text)
        *libcrypto.a:*-cmll*.o(.text)
        *libcrypto.a:*-des_*.o(.text)
        *libcrypto.a:*-e_aes*.o(.text)
        *libcrypto.a:*-rc[24]*.o(.text)
        *libcrypto.a:*-seed.o(.text)
        *libcrypto.a:*-sm[34].o(.text)

        /* Other kinds of key. */
        *libcrypto.a:*-bn_gf2m.o(.text)
        *libcrypto.a:*-curve448.o(.text)
        *libcrypto.a:*-ec2_*.o(.text)
        *libcrypto.a:*-ecp_nistp*.o(.text)
        *libcrypto.a:*-ffc_*.o(.text)
    }
}
INSERT AFTER .text;
