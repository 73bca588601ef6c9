/* The info for programs. */
#include "analysis/info/info.h"
#include "report/json.h"

static void add_tally(tk_buffer *json, tk_tally tally)
{
    tk_json_count(json, "events", tally.events);
    tk_json_count(json, "bytes", tally.bytes);
}

static void add_kind(const void *context, size_t row, tk_buffer *json)
{
    tk_json_word(json, "kind", tk_event_kind_name((tk_event_kind)row));
    add_tally(json, ((const tk_tally *)context)[row]);
}

static void add_length_class(const void *context, size_t row, tk_buffer *json)
{
    tk_json_int(json, "from_ns", row ? tk_length_class_limit(row - 1) : 0);
    add_tally(json, ((const tk_tally *)context)[row]);
}

static void add_share(const void *context, size_t row, tk_buffer *json)
{
    const tk_share *share = (const tk_share *)context + row;
    const tk_thread_label *label = share->label;
    if (label)
        tk_json_id(json, "pid", label->process ? label->process->id : label->id);
    if (label && label->process)
        tk_json_id(json, "tid", label->id);
    tk_json_text(json, "name", share->name);
    add_tally(json, share->tally);
}

static void add_member(const void *context, size_t row, tk_buffer *json)
{
    const tk_share *share = (const tk_share *)context + row;
    tk_json_text(json, "name", share->name);
    tk_json_count(json, "bytes", share->tally.bytes);
}

static void add_period(const void *context, size_t row, tk_buffer *json)
{
    const tk_period *period = (const tk_period *)context + row;
    tk_json_time(json, "start", period->start);
    tk_json_time(json, "end", period->end);
    add_tally(json, period->tally);
}

static void add_times(tk_buffer *json, const tk_info *info)
{
    int64_t start;
    int64_t end;
    int64_t base;
    if (!tracekit_info_time_range(info, &start, &end)) {
        tk_json_word(json, "time", NULL);
        return;
    }
    tk_json_key(json, "time");
    tk_buffer_add_byte(json, '{');
    tk_json_time(json, "start", start);
    tk_json_time(json, "end", end);
    tk_json_time(json, "duration", tk_subtract_clamped(end, start));
    if (tk_wall_clock_base(&info->summary.clock, start, end, &base))
        tk_json_int(json, "unix_base_ns", base);
    else
        tk_json_word(json, "unix_base_ns", NULL);
    tk_json_bool(json, "in_order", info->summary.steps_back == 0);
    tk_buffer_add_byte(json, '}');
}

static void add_summary(tk_buffer *json, const tk_info *info)
{
    tk_json_text(json, "file", info->file);
    tk_json_word(json, "format", tracekit_format_name(info->format));
    tk_json_word(json, "compression", tk_info_compression_name(info));
    tk_json_word(json, "producer", info->summary.producer.name);
    tk_json_bool(json, "cut", info->cut);
    tk_json_bool(json, "damaged", info->damaged);
    tk_buffer_add_text(json, ",\n ");
    add_tally(json, (tk_tally){info->summary.all.events, info->size});
    tk_json_count(json, "stored_bytes", info->stored_size);
    tk_json_count(json, "estimated_arg_bytes", info->summary.arg_bytes);
    tk_buffer_add_text(json, ",\n ");
    add_times(json, info);
}

void tk_info_write_json(const tk_info *info, tk_page *page)
{
    static const char *const keys[TK_LIST_COUNT] = {"processes", "threads", "categories", "names",
                                                    "members"};
    tk_buffer *json = &page->text;
    tk_buffer_add_byte(json, '{');
    add_summary(json, info);
    tk_write_json_rows(page, "kinds", TK_KIND_COUNT, add_kind, info->summary.kinds);
    for (size_t kind = 0; kind < TK_LIST_COUNT; kind++) {
        const tk_share_list *list = &info->lists[kind];
        tk_write_json_rows(page, keys[kind], tk_rows_shown(&page->layout, list->shares.count),
                           kind == TK_LIST_MEMBERS ? add_member : add_share, list->shares.items);
    }
    tk_write_json_rows(page, "span_lengths", TK_LENGTH_CLASSES, add_length_class,
                       info->summary.lengths);
    tk_write_json_rows(page, "density", info->periods.count, add_period, info->periods.items);

    tk_buffer_add_text(json, ",\n \"unlisted_bytes\": {");
    for (size_t kind = 0; kind < TK_LIST_COUNT; kind++)
        tk_json_count(json, keys[kind], info->lists[kind].unlisted.bytes);
    tk_buffer_add_text(json, "}}\n");
}
