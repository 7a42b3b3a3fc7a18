#include "commands/page.h"

#include <string.h>

#include "arena_alloc.h"
#include "numbers.h"

#define PLAIN "\033[0m"

static const struct style {
    const char *verdict;
    const char *label;
    const char *colour;
} styles[] = {
    {"Fail", "FAIL", "\033[1;31m"},
    {"Warn", "WARN", "\033[1;33m"},
    {"OK", "OK", "\033[1;32m"},
};

static const struct style *style_of(const char *verdict)
{
    for (size_t i = 1; i < COUNT_OF(styles); i++)
        if (text_equal(styles[i].verdict, verdict))
            return &styles[i];
    return &styles[0];
}

static const char *coloured(const struct page *page, const char *verdict, const char *text)
{
    if (!page->in_colour)
        return text;
    return text_format("%s%s" PLAIN, style_of(verdict)->colour, text);
}

const char *verdict_cell(const struct page *page, const char *verdict)
{
    return coloured(page, verdict, style_of(verdict)->label);
}

void page_add_labelled(struct page *page, const char *verdict, const char *label, const char *text)
{
    buffer_add(&page->text, text_format("%s  %s\n", coloured(page, verdict, label), text));
}

void page_add_verdict(struct page *page, const char *verdict, const char *text)
{
    page_add_labelled(page, verdict, style_of(verdict)->label, text);
}

void page_add_command(struct page *page, const char *purpose, const char *command)
{
    if (!*command)
        return;
    buffer_add(&page->text, text_format("\n%s:\n  %s\n", purpose, command));
}

void table_add_cells(cJSON *table, const char *const *cells)
{
    cJSON *row = json_push(table, json_list());
    for (; *cells; cells++)
        json_push_text(row, *cells);
}

void table_add_sentences(cJSON *table, const char *label, const char *text)
{
    for (const char *stop = strstr(text, ". "); stop; stop = strstr(text, ". ")) {
        table_add_row(table, label, text_slice(text, (size_t)(stop + 1 - text)));
        text = stop + 2;
        label = "";
    }
    table_add_row(table, label, text);
}

/* Colours take no room. AWS allows only ASCII in the names that fill a column. */
static long width_of(const cJSON *cell)
{
    long width = 0;
    for (const char *next = json_text(cell, ""); *next; next++) {
        if (*next == '\033')
            next = strchr(next, 'm');
        else
            width++;
    }
    return width;
}

static const long *column_widths(const cJSON *table)
{
    long columns = 0;
    json_each(row, table)
        columns = larger_of(columns, json_count(row, ""));
    long *widths = arena_alloc((size_t)columns * sizeof *widths);
    json_each(row, table) {
        long *width = widths;
        for (const cJSON *cell = json_first(row); cell && cell->next; cell = cell->next, width++)
            *width = larger_of(*width, width_of(cell));
    }
    return widths;
}

void page_add_table(struct page *page, const cJSON *table)
{
    if (json_is_empty(table))
        return;
    buffer_add(&page->text, "\n");
    const long *widths = column_widths(table);
    json_each(row, table) {
        const long *width = widths;
        json_each(cell, row) {
            buffer_add(&page->text, json_text(cell, ""));
            if (cell->next)
                buffer_add(&page->text, text_format("%*s", (int)(*width++ - width_of(cell)) + 2, ""));
        }
        buffer_add(&page->text, "\n");
    }
}
