/* The way in for events: a short path for spans, and the general one for all else. */
#include "record/core/notes.h"
#include "record/core/spans.h"
#include "record/core/tasks.h"

/* What the details say that is not part of the request. */
typedef struct manner {
    tk_span_style style;
    bool has_time;
    bool has_duration;
    int64_t duration;
    bool is_task;
    const tracekit_task *run;
    tracekit_task *dispatched;
} manner;

static void read_detail(const tracekit_detail *detail, tk_request *request, manner *how)
{
    static const tracekit_task no_task;
    int64_t number = (int64_t)detail->value.word;
    switch (detail->type) {
    case TRACEKIT_DETAIL_TIME:
        how->has_time = true;
        request->time = number;
        break;
    case TRACEKIT_DETAIL_DURATION:
        how->has_duration = true;
        how->duration = TK_MAX(number, 0);
        break;
    case TRACEKIT_DETAIL_PID:
        request->pid = number;
        break;
    case TRACEKIT_DETAIL_TID:
        request->tid = number;
        break;
    case TRACEKIT_DETAIL_ID:
        request->id = detail->value.word;
        break;
    case TRACEKIT_DETAIL_MIN_DURATION:
        how->style.minimum = number;
        break;
    case TRACEKIT_DETAIL_FOLD:
        how->style.folds = true;
        break;
    case TRACEKIT_DETAIL_SOURCE:
        how->is_task = true;
        break;
    case TRACEKIT_DETAIL_RUN:
        how->is_task = true;
        how->run = detail->value.data ? detail->value.data : &no_task;
        break;
    case TRACEKIT_DETAIL_DISPATCH:
        how->dispatched = detail->value.task;
        break;
    default:
        break;
    }
}

static uint64_t open_span(tk_thread_buffer *buffer, tk_request *request, const manner *how)
{
    request->phase = 'B';
    const tk_open_span *span = how->is_task ? tk_task_open(buffer, request, how->style, how->run)
                                            : tk_span_open(buffer, request, how->style);
    return span ? tk_span_token(buffer) : 0;
}

static bool add_complete(tk_thread_buffer *buffer, tk_request *request, const manner *how)
{
    request->end = how->has_duration ? tk_add_clamped(request->time, how->duration)
                                     : TK_MAX(tk_timer_now(&buffer->timer), request->time);
    return tk_subtract_clamped(request->end, request->time) >= how->style.minimum &&
           tk_thread_buffer_add(buffer, request);
}

static bool add_point(tk_thread_buffer *buffer, tk_request *request, const manner *how)
{
    switch (request->phase) {
    case 'X':
        return add_complete(buffer, request, how);
    case 'M':
        return buffer->is_nested ? tk_thread_buffer_add(buffer, request) : tk_notes_add(request);
    case TRACEKIT_KIND_DISPATCH:
        return how->dispatched && tk_task_dispatch(buffer, request, how->dispatched);
    case TRACEKIT_KIND_LABEL:
        return tk_task_label(buffer, request);
    default:
        return request->phase > ' ' && request->phase <= '~' &&
               tk_thread_buffer_add(buffer, request);
    }
}

static uint64_t record_on(tk_thread_buffer *buffer, tk_request *request, bool is_on)
{
    manner how = {.style.is_scope = request->phase == TRACEKIT_KIND_SCOPE};
    request->pid = buffer->pid;
    request->tid = buffer->tid;
    for (size_t i = 0; i < request->details.count; i++)
        read_detail(&request->details.items[i], request, &how);
    if (!how.has_time)
        request->time = tk_timer_now(&buffer->timer);

    /* Begins and ends for another thread pair up there, in the order of their times. */
    bool is_own = tk_thread_buffer_owns(buffer, request);
    if (request->phase == 'E' && is_own) {
        tk_span_end_begin(buffer, request);
        return 1;
    }
    if (how.style.is_scope || (request->phase == 'B' && is_own)) {
        if (is_on)
            return open_span(buffer, request, &how);
        tk_span_skip_begin(buffer);
        return 0;
    }
    return is_on && buffer->has_sink && add_point(buffer, request, &how);
}

/* The site's own category, or NULL if it has none. */
static const tk_name *category_at(tracekit_site *site)
{
    if (!site)
        return NULL;
    if (TK_UNLIKELY(TK_LOAD(*TK_ACQUIRE(site->gate)) & TRACEKIT_GATE_UNKNOWN))
        tracekit_record_resolve(site);
    const tk_name *category = (const void *)TK_ACQUIRE(site->gate);
    return category == &tk_any_category ? NULL : category;
}

static TK_NEVER_INLINE uint64_t record_any(tracekit_site *site, int kind, const char *category,
                                           const char *name, const tracekit_detail *details,
                                           size_t count)
{
    if (tk_inside)
        return 0;
    tk_session_wake();
    if (!TK_LOAD(tk_any_category.gate))
        return 0;
    tk_name spare_category;
    tk_name spare_name;
    tk_request request = {.phase = kind, .details = {details, details ? count : 0}};
    request.category = category_at(site);
    if (!request.category)
        request.category = tk_category_of(category, &spare_category);
    int gate = (unsigned char)TK_LOAD(request.category->gate);
    int wanted = kind == 'B' || kind == 'E' ? TRACEKIT_GATE_PAIRING : TRACEKIT_GATE_ON;
    if (!(gate & wanted))
        return 0;
    request.name = site ? TK_ACQUIRE(site->cache) : NULL;
    if (!request.name) {
        spare_name = tk_passing_name(name);
        request.name = &spare_name;
    }
    tk_thread_buffer *buffer = tk_thread_buffer_acquire();
    if (!buffer) {
        tk_session_lose(NULL);
        return 0;
    }
    uint64_t result = record_on(buffer, &request, gate & TRACEKIT_GATE_ON);
    tk_thread_buffer_leave(buffer);
    return result;
}

/* The short path. Without arguments it makes only tail calls, and so saves no registers. */

/* The thread's buffer, entered, if it is up to date. */
TK_ALWAYS_INLINE tk_thread_buffer *enter_ready_buffer(void)
{
    tk_thread_buffer *buffer = tk_own_buffer;
    if (TK_UNLIKELY(!buffer || buffer->busy))
        return NULL;
    tk_thread_buffer_enter(buffer);
    if (TK_LIKELY(tk_thread_buffer_is_current(buffer)))
        return buffer;
    tk_thread_buffer_leave(buffer);
    return NULL;
}

/* For a site whose category and name are both cached. */
static TK_NEVER_INLINE uint64_t record_at(tracekit_site *site, int kind)
{
    return record_any(site, kind, NULL, NULL, NULL, 0);
}

TK_ALWAYS_INLINE bool has_short_path(const tk_thread_buffer *buffer, const tk_name *category,
                                     const tk_name *name)
{
    return (TK_LOAD(category->gate) & TRACEKIT_GATE_ON) &&
           buffer->limit - buffer->cursor >= TK_PLAIN_SPAN_WORDS &&
           buffer->depth < TK_DEEPEST_SPAN &&
           buffer->defined[category->index] == TK_DEFINED_FOR_SHORT_PATH &&
           buffer->defined[name->index] == TK_DEFINED_FOR_SHORT_PATH;
}

/* Completes the begin at the cursor, whose arguments take `extra_words`, and leaves the buffer. */
TK_ALWAYS_INLINE uint64_t open_at_cursor(tk_thread_buffer *buffer, const tk_name *category,
                                         const tk_name *name, int kind, size_t arguments,
                                         size_t extra_words)
{
    uint64_t *record = buffer->cursor;
    uint64_t header = buffer->begin_header +
                      tk_fxt_event_header(extra_words, TK_FXT_INSTANT, arguments, 0,
                                          category->index, name->index) -
                      TK_FXT_EVENT;
    uint64_t token = tk_span_token(buffer) + 1;
    tk_open_span *span = &buffer->spans[(uint32_t)token];
    span->category = category;
    span->name = name;
    span->record = record;
    span->state = buffer->plain_states[kind == TRACEKIT_KIND_SCOPE];
    if (arguments)
        span->extra_words = (uint16_t)extra_words;
    span->start = tk_clock_count(&buffer->timer.clock);
    record[1] = (uint64_t)span->start;
    record[2 + extra_words] = 0;
    tk_thread_buffer_commit(buffer, record, header, TK_PLAIN_SPAN_WORDS + extra_words);
    tk_span_push(buffer, (uint32_t)token);
    tk_thread_buffer_leave(buffer);
    return token;
}

TK_ALWAYS_INLINE uint64_t open_plain_span(tracekit_site *site, const tk_name *name, int kind)
{
    const tk_name *category = (const void *)TK_LOAD(site->gate);
    tk_thread_buffer *buffer = enter_ready_buffer();
    if (TK_UNLIKELY(!buffer))
        return record_at(site, kind);
    if (TK_UNLIKELY(!has_short_path(buffer, category, name))) {
        tk_thread_buffer_leave(buffer);
        return record_at(site, kind);
    }
    return open_at_cursor(buffer, category, name, kind, 0, 0);
}

/* As tk_put_argument, which takes twice the instructions for a small integer. */
TK_ALWAYS_INLINE uint64_t *put_argument(uint64_t *at, const uint64_t *end,
                                        const tracekit_detail *detail)
{
    int64_t number = (int64_t)detail->value.word;
    if (detail->type != TRACEKIT_DETAIL_INT || number != (int32_t)number)
        return tk_put_argument(at, end, detail);
    tk_str key = tk_detail_key(detail);
    size_t words = 1 + tk_fxt_words(key.size);
    if (TK_UNLIKELY(words > (size_t)(end - at)))
        return NULL;
    *at = tk_fxt_arg_header(TK_FXT_ARG_INT32, words, tk_inline_ref(key), (uint32_t)number);
    return tk_put_stream(at + 1, key);
}

static TK_NEVER_INLINE uint64_t open_span_with(tracekit_site *site, const tk_name *name, int kind,
                                               tk_details details)
{
    const tk_name *category = (const void *)TK_LOAD(site->gate);
    tk_thread_buffer *buffer = enter_ready_buffer();
    if (TK_LIKELY(buffer)) {
        uint64_t *start = has_short_path(buffer, category, name) ? buffer->cursor + 2 : NULL;
        uint64_t *end = start;
        for (size_t i = 0; end && i < details.count; i++)
            end = put_argument(end, buffer->limit - 1, &details.items[i]);
        if (TK_LIKELY(end))
            return open_at_cursor(buffer, category, name, kind, details.count,
                                  (size_t)(end - start));
        tk_thread_buffer_leave(buffer);
    }
    return record_any(site, kind, NULL, NULL, details.items, details.count);
}

TK_ALWAYS_INLINE void end_plain_span(tk_thread_buffer *buffer, const tk_open_span *span)
{
    TK_STORE(buffer->depth, buffer->depth - 1);
    tk_span_patch(span, tk_clock_count(&buffer->timer.clock));
    tk_thread_buffer_leave(buffer);
}

TK_ALWAYS_INLINE uint64_t end_plain_begin(tracekit_site *site)
{
    tk_thread_buffer *buffer = enter_ready_buffer();
    if (TK_UNLIKELY(!buffer))
        return record_at(site, 'E');
    const tk_open_span *span = &buffer->spans[buffer->depth];
    if (TK_UNLIKELY(span->duties || span->is_scope || span->inner_begins ||
                    &span->category->gate != TK_LOAD(site->gate))) {
        tk_thread_buffer_leave(buffer);
        return record_at(site, 'E');
    }
    end_plain_span(buffer, span);
    return 1;
}

static TK_NEVER_INLINE uint64_t record_other(tracekit_site *site, int kind, const char *category,
                                             const char *name, const tracekit_detail *details,
                                             size_t count)
{
    const tk_name *cached = site ? TK_ACQUIRE(site->cache) : NULL;
    if (cached && details && count - 1 < TK_FXT_MAX_ARGS &&
        (kind == TRACEKIT_KIND_SCOPE || kind == 'B'))
        return open_span_with(site, cached, kind, (tk_details){details, count});
    if (cached && count == 0 && kind == 'B')
        return open_plain_span(site, cached, 'B');
    if (cached && count == 0 && kind == 'E')
        return end_plain_begin(site);
    return record_any(site, kind, category, name, details, count);
}

uint64_t tracekit_record_event(tracekit_site *site, int kind, const char *category,
                               const char *name, const tracekit_detail *details, size_t count)
{
    const tk_name *cached = TK_LIKELY(site && count == 0) ? TK_ACQUIRE(site->cache) : NULL;
    if (TK_LIKELY(cached && kind == TRACEKIT_KIND_SCOPE))
        return open_plain_span(site, cached, TRACEKIT_KIND_SCOPE);
    return record_other(site, kind, category, name, details, count);
}

static TK_NEVER_INLINE void close_any(uint64_t scope)
{
    tk_thread_buffer *buffer = tk_inside ? NULL : tk_idle_buffer();
    if (!buffer || (uint32_t)scope == 0 || scope >> 32 != buffer->generation)
        return;
    tk_thread_buffer_enter(buffer);
    if (tk_thread_buffer_is_current(buffer))
        tk_spans_end_from(buffer, (uint32_t)scope);
    else
        tk_thread_buffer_abandon(buffer);
    tk_thread_buffer_leave(buffer);
}

void tracekit_record_close(uint64_t scope)
{
    tk_thread_buffer *buffer = enter_ready_buffer();
    if (TK_LIKELY(buffer)) {
        const tk_open_span *span = &buffer->spans[buffer->depth];
        if (TK_LIKELY(scope == tk_span_token(buffer) && !span->duties)) {
            end_plain_span(buffer, span);
            return;
        }
        tk_thread_buffer_leave(buffer);
    }
    close_any(scope);
}
