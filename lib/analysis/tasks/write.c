#include <inttypes.h>

#include "analysis/tasks/tasks.h"
#include "base/printable.h"
#include "report/figures.h"
#include "report/json.h"
#include "report/omissions.h"
#include "report/table.h"

/* The other columns go by their figures. */
enum {
    NAME = -1,
    LABELS = -2
};

static void add_labels(tk_buffer *text, const tk_task *task)
{
    for (size_t i = 0; i < task->labels.count; i++) {
        tk_buffer_add_text(text, i ? ", " : "");
        tk_add_printable(text, task->labels.items[i]);
    }
}

static void add_figure(tk_buffer *text, const tk_task *task, tracekit_task_figure figure)
{
    int64_t value = 0;
    if (!tk_task_figure(task, figure, &value)) {
        if (figure == TRACEKIT_TASK_RUN && (task->has_run || task->was_dispatched))
            tk_buffer_add_text(text, task->has_run ? "unfinished" : "never");
    } else if (figure == TRACEKIT_TASK_CRITICAL) {
        tk_buffer_add_text(text, value ? "*" : "");
    } else if (figure == TRACEKIT_TASK_START) {
        tk_add_length(text, tk_subtract_clamped(value, task->source->first_seen));
    } else {
        tk_add_length(text, value);
    }
}

static void fill_cell(const void *rows, size_t row, int id, tk_cell *cell)
{
    const tk_task *task = ((tk_task *const *)rows)[row];
    if (id == NAME) {
        tk_add_indent(&cell->text, task->depth);
        tk_add_name(&cell->text, task->name);
    } else if (id == LABELS) {
        add_labels(&cell->text, task);
    } else {
        add_figure(&cell->text, task, (tracekit_task_figure)id);
    }
}

static void write_heading(tk_page *page, const tk_task *source)
{
    tk_buffer *words = &page->words;
    tk_buffer_printf(words, "Source %" PRId64 ": ", source->id);
    tk_add_counted(words, source->rows - 1, "task", "tasks");
    tk_buffer_add_text(words, " in ");
    tk_add_length(words, tk_chain_latency(source));
    tk_buffer_add_text(words, "; the critical path spent ");
    tk_add_length(words, source->path_queued);
    tk_buffer_add_text(words, " in queues.");
    tk_page_paragraph(page, TK_STYLE_HEADING, "");
    if (page->layout.format == TRACEKIT_LAYOUT_MARKDOWN)
        tk_page_end_line(page);
}

static void write_tables(tk_page *page, const tk_tasks *tasks)
{
    tk_table table = {.fill = fill_cell};
    tk_table_add(&table, "start", TK_COLUMN_FIGURE, TRACEKIT_TASK_START, 1);
    tk_table_add(&table, "queued", TK_COLUMN_FIGURE, TRACEKIT_TASK_QUEUED, 0);
    tk_table_add(&table, "run", TK_COLUMN_FIGURE, TRACEKIT_TASK_RUN, 0);
    tk_table_add(&table, "critical", TK_COLUMN_FIGURE, TRACEKIT_TASK_CRITICAL, 0);
    tk_table_add(&table, "task", TK_COLUMN_NAME, NAME, 0);
    tk_table_add(&table, "labels", TK_COLUMN_NAME, LABELS, 0);

    size_t shown = tk_rows_shown(&page->layout, tasks->sources.count);
    tk_task *const *rows = tasks->rows;
    for (size_t i = 0; i < shown && !page->error->status; i++) {
        if (i)
            tk_page_end_line(page);
        write_heading(page, rows[0]);
        table.context = rows;
        table.row_count = rows[0]->rows;
        tk_table_write(&table, page);
        rows += table.row_count;
    }
    tk_write_rows_left(page, shown, tasks->sources.count);
}

static json_t *source_row(const void *sources, size_t row)
{
    const tk_task *source = ((tk_task *const *)sources)[row];
    return json_pack("{sI so sI sI sI}", "id", (json_int_t)source->id, "name",
                     tk_json_text(source->name), "tasks", (json_int_t)source->rows - 1,
                     "latency_ns", (json_int_t)tk_chain_latency(source), "critical_queued_ns",
                     (json_int_t)source->path_queued);
}

static json_t *task_row(const void *rows, size_t row)
{
    static const struct {
        const char *key;
        tracekit_task_figure figure;
    } members[] = {{"id", TRACEKIT_TASK_ID},          {"parent", TRACEKIT_TASK_PARENT},
                   {"source", TRACEKIT_TASK_SOURCE},  {"depth", TRACEKIT_TASK_DEPTH},
                   {"start_ns", TRACEKIT_TASK_START}, {"queued_ns", TRACEKIT_TASK_QUEUED},
                   {"run_ns", TRACEKIT_TASK_RUN}};
    const tk_task *task = ((tk_task *const *)rows)[row];
    json_t *object = json_pack("{so}", "name", tk_json_text(task->name));
    for (size_t i = 0; i < TK_COUNT(members); i++) {
        int64_t value = 0;
        bool known = tk_task_figure(task, members[i].figure, &value);
        object = tk_json_set(object, members[i].key, tk_json_int_if(known, value));
    }
    json_t *labels = json_array();
    for (size_t i = 0; i < task->labels.count; i++)
        labels = tk_json_append(labels, tk_json_text(task->labels.items[i]));
    return tk_json_join(object,
                        json_pack("{sb so}", "critical", task->is_critical, "labels", labels));
}

static void write_json(tk_page *page, const tk_tasks *tasks)
{
    size_t shown = tk_rows_shown(&page->layout, tasks->sources.count);
    tk_json_rows arrays[] = {
        {"sources", shown, source_row, tasks->sources.items},
        {"tasks", tasks->sources.items[shown - 1]->next_row, task_row, tasks->rows}};
    tk_write_json(page,
                  json_pack("{sI so}", "source_count", (json_int_t)tasks->sources.count, "left_out",
                            tk_json_omissions(&tasks->omissions)),
                  arrays, TK_COUNT(arrays));
}

tracekit_status tracekit_tasks_write(tracekit_tasks *tasks, const tracekit_layout *layout,
                                     tracekit_write_callback write, void *context)
{
    TK_TRY(tracekit_tasks_status(tasks));
    tk_page page = tk_page_open(layout, write, context, &tasks->error);
    tracekit_layout_format format = page.layout.format;
    if (format == TRACEKIT_LAYOUT_JSON)
        write_json(&page, tasks);
    else if (format == TRACEKIT_LAYOUT_TEXT || format == TRACEKIT_LAYOUT_MARKDOWN)
        write_tables(&page, tasks);
    else
        tk_page_refuse_format(&page, "a tree of tasks");
    return tk_page_close(&page);
}
