/* The GPU report for people: text and Markdown. */
#include <inttypes.h>

#include "analysis/gpu/gpu.h"
#include "report/figures.h"
#include "report/omissions.h"
#include "report/table.h"

/* The other columns go by their figures. */
enum {
    INPUT_FILE = -1,
    IDLE_SHARE = -2,
    OVERLAP_SHARE = -3,
    TIMES_LAST = -4,
    WAITS_FOR = -5,
    TOTAL = -6,
    TOTAL_SHARE = -7,
    LAUNCHER = -8,
    LARGEST = -9
};

typedef struct sheet {
    const tk_gpu *gpu;
    tk_page *page;
    bool needs_files; /* to tell devices apart */
    size_t first_row; /* the row of the report that the table starts with */
    int64_t total;    /* of all work */
} sheet;

static bool ranks_suffice(const tk_gpu *gpu)
{
    for (size_t at = 0; at < gpu->devices.count; at++) {
        const tk_gpu_device *device = gpu->rows.items[at]->device;
        const tk_gpu_device *before = at ? gpu->rows.items[at - 1]->device : device;
        if (!device->rank.is_known ||
            (before->input != device->input && before->rank.number == device->rank.number))
            return false;
    }
    return true;
}

/* "rank 3 (GPU 1)". */
static void add_device(tk_buffer *text, const sheet *on, const tk_gpu_device *device)
{
    if (device->rank.is_known)
        tk_buffer_printf(text, "rank %" PRId64 " (", device->rank.number);
    tk_buffer_add_text(text, "GPU");
    if (device->has_number)
        tk_buffer_printf(text, " %" PRId64, device->number);
    if (on->needs_files)
        tk_buffer_printf(text, " of trace %" PRIu32, device->input + 1);
    tk_buffer_add_text(text, device->rank.is_known ? ")" : "");
}

static int64_t figure_of(const tk_gpu_row *row, tracekit_gpu_figure figure)
{
    int64_t value;
    tracekit_gpu_row_value(row, figure, &value);
    return value;
}

static void add_share(tk_buffer *text, int64_t part, int64_t whole)
{
    if (whole)
        tk_add_percent(text, (double)part / (double)whole);
}

static void add_figure(tk_buffer *text, const sheet *on, const tk_gpu_row *row, int id)
{
    int64_t value;
    if (id == INPUT_FILE) {
        tk_buffer_printf(text, "%" PRIu32 ": ", row->device->input + 1);
        tk_add_name(text, tk_device_file(on->gpu, row->device));
    } else if (id == IDLE_SHARE) {
        add_share(text, figure_of(row, TRACEKIT_GPU_IDLE), figure_of(row, TRACEKIT_GPU_SPAN));
    } else if (id == OVERLAP_SHARE) {
        add_share(text, figure_of(row, TRACEKIT_GPU_OVERLAP),
                  figure_of(row, TRACEKIT_GPU_COMMUNICATION));
    } else if (!tracekit_gpu_row_value(row, (tracekit_gpu_figure)id, &value)) {
        return;
    } else if (id == TRACEKIT_GPU_COUNT) {
        tk_add_count(text, (uint64_t)value);
    } else if (id < TRACEKIT_GPU_COUNT) {
        tk_buffer_printf(text, "%" PRId64, value);
    } else {
        tk_add_length(text, value);
    }
}

static void fill_figure(const void *context, size_t row, int id, tk_cell *cell)
{
    const sheet *on = context;
    add_figure(&cell->text, on, on->gpu->rows.items[on->first_row + row], id);
}

static void fill_wait(const void *context, size_t row, int id, tk_cell *cell)
{
    const sheet *on = context;
    const tk_gpu_device *device = on->gpu->waiters.items[row];
    if (id == TIMES_LAST)
        tk_buffer_printf(&cell->text, "%" PRIu64 " of %" PRIu64, device->times_last,
                         device->collectives);
    else if (id != WAITS_FOR)
        add_figure(&cell->text, on, &(tk_gpu_row){.device = device, .step = TK_WHOLE_TRACE}, id);
    else if (device->waits_for)
        add_device(&cell->text, on, device->waits_for);
}

static void fill_operator(const void *context, size_t row, int id, tk_cell *cell)
{
    const sheet *on = context;
    const tk_gpu_total *total = on->gpu->operators.items[row];
    if (id == TOTAL)
        tk_add_length(&cell->text, total->total);
    else if (id == TOTAL_SHARE)
        add_share(&cell->text, total->total, on->total);
    else if (id == TRACEKIT_GPU_COUNT)
        tk_add_count(&cell->text, total->count);
    else
        tk_add_name(&cell->text, id == LAUNCHER ? total->launcher : total->name);
}

/* Under the page's words as its heading. */
static void write_table(const sheet *on, tk_table *table, size_t rows)
{
    tk_page *page = on->page;
    tk_page_paragraph(page, TK_STYLE_HEADING, "");
    if (page->layout.format == TRACEKIT_LAYOUT_MARKDOWN)
        tk_page_end_line(page);
    table->context = on;
    table->row_count = tk_rows_shown(&page->layout, rows);
    tk_table_write(table, page);
    tk_write_rows_left(page, table->row_count, rows);
}

static void write_figures(const sheet *on, size_t rows)
{
    tk_table table = {.fill = fill_figure};
    tk_table_add(&table, "step", TK_COLUMN_FIGURE, TRACEKIT_GPU_STEP, 0);
    tk_table_add(&table, "rank", TK_COLUMN_FIGURE, TRACEKIT_GPU_RANK, 0);
    tk_table_add(&table, "GPU", TK_COLUMN_FIGURE, TRACEKIT_GPU_DEVICE, 0);
    tk_table_add(&table, "span", TK_COLUMN_FIGURE, TRACEKIT_GPU_SPAN, 0);
    tk_table_add(&table, "idle", TK_COLUMN_FIGURE, TRACEKIT_GPU_IDLE, 0);
    tk_table_add(&table, "%", TK_COLUMN_FIGURE, IDLE_SHARE, 1);
    tk_table_add(&table, "compute", TK_COLUMN_FIGURE, TRACEKIT_GPU_COMPUTE, 0);
    tk_table_add(&table, "communication", TK_COLUMN_FIGURE, TRACEKIT_GPU_COMMUNICATION, 0);
    tk_table_add(&table, "overlap", TK_COLUMN_FIGURE, TRACEKIT_GPU_OVERLAP, 0);
    tk_table_add(&table, "%", TK_COLUMN_FIGURE, OVERLAP_SHARE, 2);
    tk_table_add(&table, "memory", TK_COLUMN_FIGURE, TRACEKIT_GPU_MEMORY, 3);
    tk_table_add(&table, "count", TK_COLUMN_FIGURE, TRACEKIT_GPU_COUNT, 4);
    if (on->needs_files)
        tk_table_add(&table, "trace", TK_COLUMN_NAME, INPUT_FILE, 0);
    write_table(on, &table, rows);
}

static void write_waits(const sheet *on)
{
    const tk_gpu *gpu = on->gpu;
    tk_buffer *words = &on->page->words;
    tk_page_end_line(on->page);
    tk_buffer_add_text(words, "Waits in ");
    tk_add_counted(words, gpu->collectives.count, "collective", "collectives");
    if (gpu->collectives.goes_by_length)
        tk_buffer_add_text(words, ", by their durations, since the clocks disagree");
    if (tk_late_device(gpu)) {
        tk_buffer_add_text(words, ": ");
        add_device(words, on, tk_late_device(gpu));
        tk_buffer_add_text(words, " is the late one");
    }
    tk_buffer_add_byte(words, '.');
    tk_table table = {.fill = fill_wait};
    tk_table_add(&table, "rank", TK_COLUMN_FIGURE, TRACEKIT_GPU_RANK, 0);
    tk_table_add(&table, "GPU", TK_COLUMN_FIGURE, TRACEKIT_GPU_DEVICE, 0);
    tk_table_add(&table, "came last", TK_COLUMN_FIGURE, TIMES_LAST, 1);
    tk_table_add(&table, "delayed others", TK_COLUMN_FIGURE, TRACEKIT_GPU_DELAY, 0);
    tk_table_add(&table, "waited", TK_COLUMN_FIGURE, TRACEKIT_GPU_WAIT, 0);
    tk_table_add(&table, "mostly for", TK_COLUMN_WORD, WAITS_FOR, 0);
    if (on->needs_files)
        tk_table_add(&table, "trace", TK_COLUMN_NAME, INPUT_FILE, 0);
    write_table(on, &table, gpu->waiters.count);
}

static void write_operators(sheet *on)
{
    const tk_gpu_totals *operators = &on->gpu->operators;
    for (size_t at = 0; at < operators->count; at++)
        on->total = tk_add_clamped(on->total, operators->items[at]->total);
    tk_page_end_line(on->page);
    tk_buffer_add_text(&on->page->words, "By the operator that launched the work:");
    tk_table table = {.fill = fill_operator};
    tk_table_add(&table, "total", TK_COLUMN_FIGURE, TOTAL, 0);
    tk_table_add(&table, "%", TK_COLUMN_FIGURE, TOTAL_SHARE, 1);
    tk_table_add(&table, "count", TK_COLUMN_FIGURE, TRACEKIT_GPU_COUNT, 0);
    tk_table_add(&table, "operator", TK_COLUMN_NAME, LAUNCHER, 0);
    tk_table_add(&table, "main kernel", TK_COLUMN_NAME, LARGEST, 0);
    write_table(on, &table, operators->count);
}

static void add_note(tk_buffer *words, const char *opening, uint64_t count)
{
    if (count == 0)
        return;
    tk_buffer_printf(words, "%s%s: ", words->size ? " " : "", opening);
    tk_add_count(words, count);
    tk_buffer_add_byte(words, '.');
}

static void write_notes(const tk_gpu *gpu, tk_page *page)
{
    tk_buffer *words = &page->words;
    size_t idle_inputs = 0;
    for (size_t at = 0; at < gpu->inputs.count; at++)
        idle_inputs += !gpu->inputs.items[at].has_work;
    add_note(words, "Traces without GPU work", idle_inputs);
    add_note(words, "Work whose launch is missing, which has no step or operator",
             gpu->without_launch);
    add_note(words, "Unfinished work, which counts to the end of its trace", gpu->unfinished);
    add_note(words, "Kernels of collectives that could not be paired with other ranks'",
             gpu->collectives.unpaired);
    if (tk_omits_spans(&gpu->omissions) || tk_tells_of_loss(&gpu->omissions)) {
        tk_buffer_add_text(words, words->size ? " Left out: " : "Left out: ");
        tk_describe_omissions(words, &gpu->omissions);
        tk_buffer_add_byte(words, '.');
    }
    if (words->size || words->failed) {
        tk_page_end_line(page);
        tk_page_paragraph(page, TK_STYLE_FAINT, "");
    }
}

void tk_gpu_write_tables(const tk_gpu *gpu, tk_page *page)
{
    sheet on = {gpu, page, .needs_files = gpu->inputs.count > 1 && !ranks_suffice(gpu)};
    tk_buffer_add_text(&page->words, "GPU time, from the first start to the last end:");
    write_figures(&on, gpu->devices.count);
    on.first_row = gpu->devices.count;
    if (gpu->rows.count > on.first_row) {
        tk_page_end_line(page);
        tk_buffer_add_text(&page->words, "By the step that launched the work:");
        write_figures(&on, gpu->rows.count - on.first_row);
    }
    if (gpu->waiters.count)
        write_waits(&on);
    write_operators(&on);
    write_notes(gpu, page);
}
