/* The gate as JUnit: a case for each row that it judges, and for each fault of the whole. */
#include "analysis/diff/words.h"
#include "report/figures.h"
#include "report/xml.h"

/* The page's `words` hold text on its way into the XML. */
static void add_words(tk_page *page, const char *markup_after)
{
    tk_move_to_xml(&page->text, &page->words);
    tk_buffer_add_text(&page->text, markup_after);
}

static void end_line(tk_page *page, const char *markup)
{
    add_words(page, markup);
    tk_page_end_line(page);
}

static void start_suite(tk_page *page, const char *name, size_t tests, size_t failures,
                        size_t skipped)
{
    tk_buffer_printf(&page->text,
                     "  <testsuite name=\"%s\" tests=\"%zu\" failures=\"%zu\" errors=\"0\" "
                     "skipped=\"%zu\">\n",
                     name, tests, failures, skipped);
}

static void start_case(tk_page *page, const char *suite)
{
    tk_buffer_printf(&page->text, "    <testcase classname=\"tracekit.diff.%s\" name=\"", suite);
}

static void add_row_name(tk_buffer *words, const tk_diff_row *row)
{
    if (row->is_counter) {
        tk_add_series_label(words, &(tk_series){.key = row->key});
        return;
    }
    for (size_t part = 0; part < row->key_count; part++) {
        tk_buffer_add_text(words, part ? " / " : "");
        tk_add_name(words, tk_key_part(row->key, row->key_count, part));
    }
}

static void describe_row(tk_buffer *words, const tk_diff *diff, const tk_diff_row *row)
{
    tk_figure figure = tk_row_figure(diff, row);
    tk_buffer_add_text(words, row->is_counter ? tk_counter_figure_names[figure]
                                              : tracekit_metric_name(figure));
    for (size_t side = 0; side < TK_SIDES; side++) {
        tk_buffer_add_text(words, side == TK_BEFORE ? " from " : " to ");
        tk_add_row_median(words, diff, row, side, figure);
    }
    tk_buffer_add_text(words, ": ");
    tk_add_row_change(words, diff, row);
    tk_buffer_add_byte(words, ' ');
    tk_add_relative_change(words, row);
    tk_buffer_add_text(words, "; limit ");
    tk_add_limit(words, row->limit);
    if (tk_diff_has_margins(diff) && !tk_row_is_missing(diff, row)) {
        tk_buffer_add_text(words, "; margin ");
        tk_add_share_of_median(words, diff, row, TK_BEFORE, row->margin);
    }
}

static void write_row(tk_page *page, const tk_diff *diff, const tk_diff_row *row, const char *suite)
{
    const char *fault = tk_gate_fault_names[row->fault];
    start_case(page, suite);
    add_row_name(&page->words, row);
    add_words(page, "\">");
    if (fault)
        tk_buffer_printf(&page->text, "<failure type=\"%s\" message=\"%s: ", fault, fault);
    else
        add_words(page, row->is_unsure ? "<skipped message=\"unsure: " : "<system-out>");
    describe_row(&page->words, diff, row);
    if (fault) {
        add_words(page, "\">");
        describe_row(&page->words, diff, row);
    }
    add_words(page, fault ? "</failure>" : row->is_unsure ? "\"/>" : "</system-out>");
    end_line(page, "</testcase>");
}

static void write_rows(tk_page *page, const tk_diff *diff, size_t part, size_t count)
{
    const char *suite = part == TRACEKIT_DIFF_GROUPS ? "groups" : "counters";
    tk_diff_row *const *rows = diff->parts[part].order.items;
    size_t tests = 0;
    size_t failures = 0;
    size_t skipped = 0;
    for (size_t at = 0; at < count; at++) {
        tests += rows[at]->limit != NULL;
        failures += rows[at]->fault != TK_GATE_OK;
        skipped += rows[at]->is_unsure;
    }
    if (tests == 0)
        return;
    start_suite(page, suite, tests, failures, skipped);
    for (size_t at = 0; at < count && !page->error->status; at++) {
        if (rows[at]->limit)
            write_row(page, diff, rows[at], suite);
    }
    end_line(page, "  </testsuite>");
}

static void write_runs(tk_page *page, const tk_diff *diff)
{
    size_t failures = 0;
    for (tk_gate_fault fault = TK_GATE_CUT; fault < TK_GATE_OK; fault++)
        failures += diff->faults[fault] != 0;
    start_suite(page, "runs", TK_GATE_OK - TK_GATE_CUT, failures, 0);
    for (tk_gate_fault fault = TK_GATE_CUT; fault < TK_GATE_OK; fault++) {
        start_case(page, "runs");
        tk_buffer_printf(&page->text, "%s\">", tk_gate_fault_names[fault]);
        if (diff->faults[fault]) {
            tk_buffer_printf(&page->text, "<failure type=\"%s\" message=\"",
                             tk_gate_fault_names[fault]);
            tk_add_gate_fault(&page->words, diff, fault, page);
            add_words(page, "\"/>");
        }
        end_line(page, "</testcase>");
    }
    add_words(page, "    <system-out>");
    tk_add_diff_summary(&page->words, diff, tracekit_metric_name(diff->metric), page);
    tk_buffer_add_byte(&page->words, '\n');
    if (tk_diff_has_margins(diff)) {
        tk_add_diff_method(&page->words, diff);
        tk_buffer_add_byte(&page->words, '\n');
    }
    tk_add_gate_result(&page->words, diff, page);
    end_line(page, "</system-out>\n  </testsuite>");
}

void tk_diff_write_junit(const tk_diff *diff, const size_t rows[TK_DIFF_PARTS], tk_page *page)
{
    end_line(page, TK_XML_DECLARATION "<testsuites name=\"tracekit diff\">");
    write_runs(page, diff);
    for (size_t part = 0; part < TK_DIFF_PARTS; part++)
        write_rows(page, diff, part, rows[part]);
    end_line(page, "</testsuites>");
}
