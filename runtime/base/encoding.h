/* Bytes as text: UTF-8, hex and percent escapes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool utf8_is_continuation(char byte);
/* The size of the character that starts here, or 0 when the bytes are not UTF-8. */
size_t utf8_character_size(const char *bytes, size_t available);
/* The text with "?" for each byte that is not UTF-8. */
const char *utf8_repair(const char *text);

const char *hex_encode(const unsigned char *bytes, size_t length);
const char *sha256_hex(const char *bytes, size_t length);

/* Escapes all but RFC 3986's unreserved characters and those in `kept`. */
const char *percent_encode(const char *text, const char *kept);
const char *percent_decode(const char *text);
