/* Text for a terminal: verdicts, aligned tables, and commands to paste. */
#pragma once

#include "json.h"
#include "text.h"

struct page {
    bool in_colour;
    struct buffer text;
};

/* "FAIL  text". The verdict is OK, Warn or Fail, as in a report, and gives the label its colour. */
void page_add_labelled(struct page *page, const char *verdict, const char *label, const char *text);
/* The same, with the verdict as its own label. */
void page_add_verdict(struct page *page, const char *verdict, const char *text);
/* Does nothing if the command is "". It stands on a line of its own, so that it is easy to select. */
void page_add_command(struct page *page, const char *purpose, const char *command);

/* A table is a list of rows, each a list of texts. */
#define table_add_row(table, ...) table_add_cells(table, TEXTS(__VA_ARGS__))
void table_add_cells(cJSON *table, const char *const *cells);
/* A row for each sentence, the first with the label. */
void table_add_sentences(cJSON *table, const char *label, const char *text);
/* A verdict as a cell, or as a label. */
const char *verdict_cell(const struct page *page, const char *verdict);
/* After an empty line. The last cell of a row does not widen its column, so it may be long. */
void page_add_table(struct page *page, const cJSON *table);
