#include "base/encoding.h"

#include <ctype.h>
#include <openssl/sha.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"

bool utf8_is_continuation(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

size_t utf8_character_size(const char *bytes, size_t available)
{
    static const unsigned smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    unsigned lead = (unsigned char)bytes[0];
    if (lead < 0x80)
        return 1;

    size_t size = 2U + (lead >= 0xe0) + (lead >= 0xf0);
    if (lead < 0xc0 || lead > 0xf4 || size > available)
        return 0;

    unsigned code = lead & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if (!utf8_is_continuation(bytes[i]))
            return 0;
        code = code << 6 | ((unsigned char)bytes[i] & 0x3fU);
    }
    bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < smallest[size] || code > 0x10ffff || surrogate ? 0 : size;
}

const char *utf8_repair(const char *text)
{
    size_t length = strlen(text);
    char *repaired = memcpy(arena_alloc(length + 1), text, length);
    for (size_t at = 0; at < length;) {
        size_t size = utf8_character_size(text + at, length - at);
        if (size == 0)
            repaired[at++] = '?';
        at += size;
    }
    return repaired;
}

const char *hex_encode(const unsigned char *bytes, size_t length)
{
    static const char digits[] = "0123456789abcdef";
    char *hex = arena_alloc(2 * length + 1);
    for (size_t i = 0; i < length; i++) {
        hex[2 * i] = digits[bytes[i] >> 4];
        hex[2 * i + 1] = digits[bytes[i] & 0xf];
    }
    return hex;
}

const char *sha256_hex(const char *bytes, size_t length)
{
    unsigned char digest[SHA256_DIGEST_LENGTH];
    if (!SHA256((const unsigned char *)bytes, length, digest))
        abort();
    return hex_encode(digest, sizeof digest);
}

const char *percent_encode(const char *text, const char *kept)
{
    static const char digits[] = "0123456789ABCDEF";
    char *encoded = arena_alloc(3 * strlen(text) + 1);
    for (char *out = encoded; *text; text++) {
        unsigned char byte = (unsigned char)*text;
        if (isalnum(byte) || strchr("-_.~", byte) || strchr(kept, byte)) {
            *out++ = *text;
        } else {
            *out++ = '%';
            *out++ = digits[byte >> 4];
            *out++ = digits[byte & 0xf];
        }
    }
    return encoded;
}

const char *percent_decode(const char *text)
{
    char *decoded = arena_alloc(strlen(text) + 1);
    for (char *out = decoded; *text; text++) {
        if (text[0] == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2])) {
            *out++ = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
        } else {
            *out++ = *text;
        }
    }
    return decoded;
}
