#include "timeline/activity.h"

#include <stdlib.h>

enum {
    FREE_CELLS = 4096, /* allowed however few events there are */
    CELLS_PER_THREAD = 4
};

static uint64_t offset_of(const tk_activity_grid *grid, int64_t time)
{
    return (uint64_t)TK_MAX(tk_subtract_clamped(time, grid->origin), 0);
}

static void stop(tk_activity *activity, bool has_failed)
{
    activity->has_stopped = true;
    activity->has_failed = has_failed;
    activity->rows.count = 0;
}

/* Widens the cell's column by `more`, which takes in that much of `busy_after`. */
static void lengthen(tk_activity_cell *cell, uint64_t more)
{
    uint64_t moved = TK_MIN(cell->busy_after, more);
    cell->busy += moved;
    cell->busy_after -= moved;
}

/* Adds the cell to its thread's last one if that has its column. Else there must be room. */
static void put_cell(tk_activity *activity, tk_activity_cell cell)
{
    tk_activity_row *row = &activity->rows.items[cell.thread];
    tk_activity_cell *cells = activity->grid.cells.items;
    if (row->last_cell && cells[row->last_cell - 1].column == cell.column) {
        tk_activity_cell *last = &cells[row->last_cell - 1];
        last->events += cell.events;
        last->busy += cell.busy;
        last->busy_after = cell.busy_after;
    } else {
        cells[activity->grid.cells.count++] = cell;
        row->last_cell = (uint32_t)activity->grid.cells.count;
    }
}

static void double_width(tk_activity *activity)
{
    tk_activity_grid *grid = &activity->grid;
    for (size_t at = 0; at < activity->rows.count; at++)
        activity->rows.items[at].last_cell = 0;
    size_t count = grid->cells.count;
    grid->cells.count = 0;
    for (size_t at = 0; at < count; at++) {
        tk_activity_cell cell = grid->cells.items[at];
        lengthen(&cell, cell.column % 2 ? 0 : grid->width);
        cell.column /= 2;
        put_cell(activity, cell);
    }
    grid->width *= 2;
}

static size_t cell_limit(const tk_activity *activity)
{
    uint64_t earned = activity->events / TK_MAX(activity->events_per_cell, 1);
    return (size_t)TK_MIN(FREE_CELLS + CELLS_PER_THREAD * activity->rows.count + earned,
                          activity->most_cells);
}

/* With a single column each thread has one cell, so the loop ends before the width overflows. */
static void make_room(tk_activity *activity, uint64_t offset)
{
    while (offset / activity->grid.width >= TK_MOST_COLUMNS ||
           (activity->grid.cells.count >= cell_limit(activity) && offset >= activity->grid.width))
        double_width(activity);
}

/* The thread has no event between those of its open cell and `now`. */
static void close_cell(tk_activity *activity, uint32_t thread, int64_t now)
{
    tk_activity_grid *grid = &activity->grid;
    tk_activity_row *row = &activity->rows.items[thread];
    if (!row->room)
        return;
    if (!TK_RESERVE(grid->cells, 1)) {
        stop(activity, true);
        return;
    }
    uint64_t since = offset_of(grid, row->since);
    uint64_t until = offset_of(grid, row->has_open_begin ? now : TK_MIN(row->busy_until, now));
    if (!row->events && until == since)
        return;
    uint64_t column = since / grid->width;
    uint64_t end = TK_MIN((column + 1) * grid->width, until);
    activity->events += row->events;
    put_cell(activity, (tk_activity_cell){thread, (uint32_t)column, row->events,
                                          end - since - row->idle, until - end});
}

static void add_rows(tk_activity *activity, size_t count)
{
    if (count > activity->most_cells / CELLS_PER_THREAD)
        stop(activity, false);
    while (!activity->has_stopped && activity->rows.count < count) {
        if (!TK_PUSH(activity->rows, (tk_activity_row){.busy_until = INT64_MIN}))
            stop(activity, true);
    }
}

tk_activity_row *tk_activity_next_cell(tk_activity *activity, uint32_t thread, int64_t time)
{
    tk_activity_grid *grid = &activity->grid;
    if (!grid->width) {
        grid->origin = time;
        grid->width = 1;
    }
    add_rows(activity, (size_t)thread + 1);
    if (activity->has_stopped)
        return NULL;
    uint64_t offset = offset_of(grid, time);
    make_room(activity, offset);
    close_cell(activity, thread, time);
    if (activity->has_stopped)
        return NULL;
    tk_activity_row *row = &activity->rows.items[thread];
    row->since = time;
    row->room = grid->width - offset % grid->width;
    row->events = row->idle = 0;
    row->busy_until = TK_MAX(row->busy_until, time);
    return row;
}

static int compare_cells(const void *a, const void *b)
{
    const tk_activity_cell *left = a;
    const tk_activity_cell *right = b;
    if (left->thread != right->thread)
        return left->thread < right->thread ? -1 : 1;
    return (left->column > right->column) - (left->column < right->column);
}

bool tk_activity_finish(tk_activity *activity, int64_t end)
{
    tk_activity_grid *grid = &activity->grid;
    if (grid->width && end > grid->origin)
        make_room(activity, offset_of(grid, end) - 1);
    for (uint32_t thread = 0; thread < activity->rows.count; thread++)
        close_cell(activity, thread, end);
    if (grid->cells.count)
        qsort(grid->cells.items, grid->cells.count, sizeof(tk_activity_cell), compare_cells);
    return !activity->has_stopped;
}

void tk_activity_free(tk_activity *activity)
{
    free(activity->grid.cells.items);
    free(activity->rows.items);
}
