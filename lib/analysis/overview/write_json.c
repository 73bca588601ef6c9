/* The overview as JSON. */
#include <stdlib.h>

#include "analysis/overview/overview.h"
#include "report/json.h"

/* Each thread that has cells is a row. */
typedef struct thread_rows {
    const tk_overview *overview;
    TK_ARRAY(size_t) first_cells;
} thread_rows;

/* As text, since a JavaScript number does not hold every id. */
static json_t *id_text(tk_id id)
{
    tk_buffer text = {0};
    tk_add_id(&text, id);
    json_t *string = text.failed ? NULL : tk_json_text(tk_buffer_str(&text));
    tk_buffer_free(&text);
    return string;
}

static json_t *cell_array(const tk_activity_grid *grid, size_t first)
{
    json_t *cells = json_array();
    const tk_activity_cell *all = grid->cells.items;
    for (size_t at = first; at < grid->cells.count && all[at].thread == all[first].thread; at++)
        cells = tk_json_append(
            cells, json_pack("[IIII]", (json_int_t)all[at].column, (json_int_t)all[at].events,
                             (json_int_t)all[at].busy, (json_int_t)all[at].busy_after));
    return cells;
}

static json_t *thread_row(const void *context, size_t index)
{
    const thread_rows *rows = context;
    const tk_timeline *timeline = &rows->overview->timeline;
    const tk_activity_grid *grid = &rows->overview->activity.grid;
    size_t first = rows->first_cells.items[index];
    const tk_thread *thread = tk_timeline_thread_at(timeline, grid->cells.items[first].thread);
    tk_id pid;
    tk_id tid;
    tk_timeline_ids(timeline, thread, &pid, &tid);
    return json_pack("{so so so so so so}", "pid", id_text(pid), "tid", id_text(tid), "name",
                     tk_json_text(thread->name), "process_name",
                     tk_json_text(thread->process->name), "process_labels",
                     tk_json_text(TK_DATA(tk_overview_process, thread->process)->labels), "cells",
                     cell_array(grid, first));
}

static json_t *head_object(const tk_overview *overview)
{
    json_t *time = overview->start > overview->end
                       ? json_null()
                       : json_pack("{ss sI ss sI}", TK_JSON_TIME("start", overview->start),
                                   TK_JSON_TIME("end", overview->end));
    return json_pack("{sI so sI}", "events", (json_int_t)overview->events, "time", time,
                     "column_ns", (json_int_t)TK_MIN(overview->activity.grid.width, INT64_MAX));
}

static void write_json(tracekit_overview *overview, tk_page *page)
{
    thread_rows rows = {.overview = overview};
    const tk_activity_grid *grid = &overview->activity.grid;
    for (size_t at = 0; at < grid->cells.count; at++) {
        if (at == 0 || grid->cells.items[at].thread != grid->cells.items[at - 1].thread)
            page->text.failed |= !TK_PUSH(rows.first_cells, at);
    }
    tk_write_json(page, head_object(overview),
                  &(tk_json_rows){"threads", rows.first_cells.count, thread_row, &rows}, 1);
    free(rows.first_cells.items);
}

tracekit_status tracekit_overview_write(tracekit_overview *overview, const tracekit_layout *layout,
                                        tracekit_write_callback write, void *context)
{
    TK_TRY(tracekit_overview_status(overview));
    tk_page page = tk_page_open(layout, write, context, &overview->error);
    if (!layout || layout->format == TRACEKIT_LAYOUT_JSON)
        write_json(overview, &page);
    else
        tk_page_refuse_format(&page, "an overview");
    return tk_page_close(&page);
}
