/*
 * The query protocol's XML as JSON, without a schema: <member> children are a list, other children an
 * object, text a string, and an empty element "". A map is {"entry": [{"key": ..., "value": ...}]}, which
 * keeps it apart from a structure for query_encode.
 */
#pragma once

#include "aws.h"

/* The content of the root element. What is garbled, as opposed to refused, is ERROR_UNCERTAIN. */
CHECKED struct reply xml_to_json(const char *xml, size_t length);
