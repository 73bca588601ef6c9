#include "record/core/spans.h"

#include "record/core/scratch.h"

static bool is_folded(const tk_open_span *outer, const tk_request *begin)
{
    return outer->name && tk_str_equal(outer->name->text, begin->name->text) &&
           tk_str_equal(outer->category->text, begin->category->text);
}

static void write_begin(tk_thread_buffer *buffer, tk_open_span *span, const tk_request *begin,
                        size_t words)
{
    if (words == 0) {
        span->duties |=
            tk_thread_buffer_add_rich(buffer, begin) ? TK_SPAN_OUT_OF_REACH : TK_SPAN_SILENT;
        return;
    }
    span->record = tk_thread_buffer_add_plain(buffer, begin, words, true);
    span->extra_words = (uint16_t)(words + 1 - TK_PLAIN_SPAN_WORDS);
    span->duties |= span->record ? buffer->begin_duties : TK_SPAN_SILENT;
}

static void start_span(tk_thread_buffer *buffer, tk_open_span *span, const tk_request *begin,
                       int64_t minimum)
{
    size_t words = minimum > 0 ? 0 : tk_thread_buffer_measure(buffer, begin);
    /* An end record could land on the wrong thread, or in a ring outlive its begin. */
    bool must_be_whole =
        !tk_thread_buffer_owns(buffer, begin) || (!words && buffer->begins == TK_BEGINS_FOLLOW);
    if (minimum <= 0 && !must_be_whole) {
        write_begin(buffer, span, begin, words);
        return;
    }
    span->duties |= TK_SPAN_HELD_BACK;
    span->minimum = minimum;
    span->held = NULL;
    if (tk_thread_buffer_owns(buffer, begin) && !tk_request_has_content(begin))
        return;
    span->held = tk_scratch_copy_request(buffer, begin, span->category, span->name);
    if (!span->held) {
        span->duties = (span->duties & TK_SPAN_USES_SCRATCH) | TK_SPAN_SILENT;
        tk_session_lose("the open spans of a thread hold too much text");
    }
}

tk_open_span *tk_span_open(tk_thread_buffer *buffer, const tk_request *begin, tk_span_style style)
{
    bool folded = style.folds && is_folded(&buffer->spans[buffer->depth], begin);
    if (folded || buffer->depth == TK_DEEPEST_SPAN) {
        if (!folded && buffer->has_sink)
            tk_session_lose("spans are nested more than 4096 deep");
        if (!style.is_scope)
            tk_span_skip_begin(buffer);
        return NULL;
    }
    tk_open_span *span = &buffer->spans[buffer->depth + 1];
    span->scratch_mark = buffer->scratch_used;
    span->category = tk_scratch_keep_name(buffer, begin->category);
    span->name = tk_scratch_keep_name(buffer, begin->name);
    span->start = begin->time;
    span->state = 0;
    span->is_scope = style.is_scope;
    if (style.is_silent || !buffer->has_sink)
        span->duties = TK_SPAN_SILENT;
    else
        start_span(buffer, span, begin, style.minimum);
    if (buffer->scratch_used != span->scratch_mark)
        span->duties |= TK_SPAN_USES_SCRATCH;
    tk_span_push(buffer, buffer->depth + 1);
    return span;
}

static tk_request request_for(const tk_thread_buffer *buffer, const tk_open_span *span, int phase,
                              int64_t time)
{
    return (tk_request){.phase = phase,
                        .category = span->category,
                        .name = span->name,
                        .time = time,
                        .pid = buffer->pid,
                        .tid = buffer->tid};
}

static void write_whole(tk_thread_buffer *buffer, const tk_open_span *span, int64_t end,
                        tk_details details)
{
    if (tk_subtract_clamped(end, span->start) < span->minimum)
        return;
    tk_request whole = span->held ? *span->held : request_for(buffer, span, 'X', span->start);
    whole.phase = 'X';
    whole.end = end;
    whole.more = details;
    tk_thread_buffer_add(buffer, &whole);
}

static void write_end(tk_thread_buffer *buffer, const tk_open_span *span, int64_t end,
                      tk_details details)
{
    tk_request request = request_for(buffer, span, 'E', end);
    request.details = details;
    /* Making room first lets a ring decide whether the begin comes along. */
    size_t words = tk_thread_buffer_measure(buffer, &request);
    bool has_room = tk_thread_buffer_reserve(buffer, words, span->category, span->name);
    if (span->duties & TK_SPAN_HELD_BACK) {
        write_whole(buffer, span, end, details);
    } else if (!has_room || !tk_thread_buffer_add(buffer, &request)) {
        if (span->duties & (TK_SPAN_OUT_OF_REACH | TK_SPAN_CONTESTED)) {
            buffer->owed_ends++;
            buffer->owed_end_time = end;
            tk_thread_buffer_forget_strings(buffer);
        } else {
            tk_span_patch(span, end);
        }
    }
}

/* False if the begin is beyond reach, or the relay has taken it. */
static bool end_in_place(const tk_open_span *span, int64_t end)
{
    if (span->duties & TK_SPAN_OUT_OF_REACH)
        return false;
    if (!(span->duties & TK_SPAN_CONTESTED)) {
        tk_span_patch(span, end);
        return true;
    }
    uint64_t open = 0;
    return __atomic_compare_exchange_n(&span->record[tk_span_words(span) - 1], &open,
                                       (uint64_t)end + 1, false, __ATOMIC_RELAXED,
                                       __ATOMIC_RELAXED);
}

static void finish(tk_thread_buffer *buffer, const tk_open_span *span, int64_t end,
                   tk_details details)
{
    if (span->duties & TK_SPAN_SILENT)
        return;
    if (span->duties & TK_SPAN_HELD_BACK)
        write_whole(buffer, span, end, details);
    else if (details.count > 0 || !end_in_place(span, end))
        write_end(buffer, span, end, details);
}

static void end_innermost(tk_thread_buffer *buffer, int64_t end, tk_details details)
{
    const tk_open_span *span = NULL;
    do {
        span = &buffer->spans[buffer->depth];
        finish(buffer, span, TK_MAX(end, span->start), details);
        details = (tk_details){0};
        TK_STORE(buffer->depth, buffer->depth - 1);
        TK_SIGNAL_FENCE();
        if (span->duties & TK_SPAN_USES_SCRATCH)
            buffer->scratch_used = span->scratch_mark;
        if (span->duties & TK_SPAN_RESTORES_TASK)
            tracekit_record_set_task(span->outer_task);
    } while (span->duties & TK_SPAN_ENDS_OUTER);
}

void tk_spans_end_from(tk_thread_buffer *buffer, uint32_t depth)
{
    while (buffer->depth >= depth)
        end_innermost(buffer, tk_timer_now(&buffer->timer), (tk_details){0});
}

/* An end that follows a begin which its category's gate kept out must close nothing. */
static bool may_end(const tk_open_span *span, const tk_name *category)
{
    return span->category == category || span->start >= TK_LOAD(category->paired_since);
}

void tk_span_end_begin(tk_thread_buffer *buffer, const tk_request *end)
{
    tk_open_span *top = &buffer->spans[buffer->depth];
    tk_open_span *span = top;
    for (; span->inner_begins == 0; span--) {
        if (span == buffer->spans)
            return;
        if (span->is_scope || (span < top && (span[1].duties & TK_SPAN_ENDS_OUTER)))
            continue;
        if (!may_end(span, end->category))
            return;
        if (span < top)
            span[1].duties |= TK_SPAN_ENDS_OUTER;
        else
            end_innermost(buffer, end->time,
                          tk_request_has_content(end) ? end->details : (tk_details){0});
        return;
    }
    span->inner_begins--;
}

void tk_own_spans_end(void)
{
    tk_thread_buffer *buffer = tk_own_buffer;
    if (!buffer || buffer->busy)
        return;
    tk_thread_buffer_enter(buffer);
    if (tk_thread_buffer_is_current(buffer))
        tk_spans_end_from(buffer, 1);
    tk_thread_buffer_leave(buffer);
}

static void show_name(tracekit_string *shown, const tk_name *name)
{
    if (shown)
        *shown = (tracekit_string){name->text.data, name->text.size};
}

bool tracekit_record_open_span(size_t depth, tracekit_string *category, tracekit_string *name)
{
    const tk_thread_buffer *buffer = tk_own_buffer;
    if (!buffer || !tk_thread_buffer_is_current(buffer) || depth >= TK_LOAD(buffer->depth))
        return false;
    TK_SIGNAL_FENCE();
    show_name(category, buffer->spans[depth + 1].category);
    show_name(name, buffer->spans[depth + 1].name);
    return true;
}
