/* The info as JSON. */
#include "analysis/info/info.h"
#include "report/json.h"
#include "report/omissions.h"

static json_t *with_tally(json_t *object, tk_tally tally)
{
    object = tk_json_set(object, "events", json_integer((json_int_t)tally.events));
    return tk_json_set(object, "bytes", json_integer((json_int_t)tally.bytes));
}

static json_t *kind_row(const void *tallies, size_t index)
{
    return with_tally(json_pack("{ss}", "kind", tk_event_kind_name((tk_event_kind)index)),
                      ((const tk_tally *)tallies)[index]);
}

static json_t *length_row(const void *tallies, size_t index)
{
    json_int_t from = index ? tk_length_class_limit(index - 1) : 0;
    return with_tally(json_pack("{sI}", "from_ns", from), ((const tk_tally *)tallies)[index]);
}

static json_t *share_row(const void *shares, size_t index)
{
    const tk_share *share = (const tk_share *)shares + index;
    const tk_thread_label *label = share->label;
    json_t *row = json_object();
    if (label)
        row = tk_json_set(row, "pid", tk_json_id(label->process ? label->process->id : label->id));
    if (label && label->process)
        row = tk_json_set(row, "tid", tk_json_id(label->id));
    return with_tally(tk_json_set(row, "name", tk_json_text(share->name)), share->tally);
}

static json_t *member_row(const void *shares, size_t index)
{
    const tk_share *share = (const tk_share *)shares + index;
    return json_pack("{so sI}", "name", tk_json_text(share->name), "bytes",
                     (json_int_t)share->tally.bytes);
}

static json_t *period_row(const void *periods, size_t index)
{
    const tk_period *period = (const tk_period *)periods + index;
    return with_tally(json_pack("{ss sI ss sI}", TK_JSON_TIME("start", period->start),
                                TK_JSON_TIME("end", period->end)),
                      period->tally);
}

static json_t *time_object(const tk_info *info)
{
    int64_t start;
    int64_t end;
    if (!tracekit_info_time_range(info, &start, &end))
        return json_null();
    int64_t base = 0;
    bool has_base = tk_wall_clock_base(&info->summary.clock, start, end, &base);
    return json_pack("{ss sI ss sI ss sI so sb sI}", TK_JSON_TIME("start", start),
                     TK_JSON_TIME("end", end),
                     TK_JSON_TIME("duration", tk_subtract_clamped(end, start)), "unix_base_ns",
                     tk_json_int_if(has_base, base), "in_order", info->summary.out_of_order == 0,
                     "stray_events", (json_int_t)info->strays.count);
}

static json_t *head_object(const tk_info *info)
{
    return json_pack("{so ss? ss? ss? sb sb so sI sI sI sI so}", "file", tk_json_text(info->file),
                     "format", tracekit_format_name(info->format), "compression",
                     tk_info_compression_name(info), "producer", info->summary.producer.name, "cut",
                     info->cut, "damaged", info->damaged, "left_out",
                     tk_json_omissions(&info->summary.omissions), "events",
                     (json_int_t)info->summary.all.events, "bytes", (json_int_t)info->size,
                     "stored_bytes", (json_int_t)info->stored_size, "estimated_arg_bytes",
                     (json_int_t)info->summary.arg_bytes, "time", time_object(info));
}

static void write_brief(const tk_info *info, tk_page *page)
{
    json_t *head = head_object(info);
    json_object_del(head, "producer");
    json_object_del(head, "left_out");
    json_object_del(head, "estimated_arg_bytes");
    json_object_del(json_object_get(head, "time"), "unix_base_ns");
    json_object_del(json_object_get(head, "time"), "stray_events");
    tk_write_json(page, head,
                  &(tk_json_rows){"density", info->periods.count, period_row, info->periods.items},
                  1);
}

void tk_info_write_json(const tk_info *info, tk_page *page)
{
    if (info->is_brief) {
        write_brief(info, page);
        return;
    }
    static const char *const keys[TK_LIST_COUNT] = {"processes", "threads", "categories", "names",
                                                    "members"};
    tk_json_rows arrays[TK_LIST_COUNT + 3] = {
        [TK_LIST_COUNT] = {"kinds", TK_KIND_COUNT, kind_row, info->summary.kinds},
        {"span_lengths", TK_LENGTH_CLASSES, length_row, info->summary.lengths},
        {"density", info->periods.count, period_row, info->periods.items}};
    json_t *unlisted = json_object();
    for (size_t kind = 0; kind < TK_LIST_COUNT; kind++) {
        const tk_share_list *list = &info->lists[kind];
        arrays[kind] =
            (tk_json_rows){keys[kind], tk_rows_shown(&page->layout, list->shares.count),
                           kind == TK_LIST_MEMBERS ? member_row : share_row, list->shares.items};
        unlisted =
            tk_json_set(unlisted, keys[kind], json_integer((json_int_t)list->unlisted.bytes));
    }
    json_t *head = tk_json_set(head_object(info), "samples",
                               json_integer((json_int_t)info->summary.samples.count));
    tk_write_json(page, tk_json_set(head, "unlisted_bytes", unlisted), arrays, TK_COUNT(arrays));
}
