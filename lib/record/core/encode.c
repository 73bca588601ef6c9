/* Requests as event records. The keys and strings of arguments are written inline. */
#include "record/core/thread_buffer.h"

/* More than any record holds. */
#define TOO_MANY_WORDS ((size_t)TK_FXT_MAX_WORDS + 1)

/* TK_FXT_EVENT_TYPES if FXT has no type for the phase. */
static tk_fxt_event_type type_of(int phase)
{
    unsigned type = 0;
    while (type < TK_FXT_EVENT_TYPES && TK_FXT_PHASES[type] != phase)
        type++;
    return (tk_fxt_event_type)type;
}

static bool has_last_word(tk_fxt_event_type type)
{
    return type == TK_FXT_COUNTER || type >= TK_FXT_COMPLETE;
}

static size_t text_words(tk_str text)
{
    return text.size <= TK_FXT_MAX_STRING ? tk_fxt_words(text.size) : TOO_MANY_WORDS;
}

static size_t name_words(const tk_name *name)
{
    return name->index ? 0 : text_words(name->text);
}

static uint64_t thread_ref(const tk_thread_buffer *buffer, const tk_request *request)
{
    return tk_thread_buffer_owns(buffer, request) ? buffer->thread_ref : 0;
}

TK_ALWAYS_INLINE tk_fxt_arg_type arg_type_of(const tracekit_detail *detail)
{
    uint64_t word = detail->value.word;
    switch (detail->type) {
    case TRACEKIT_DETAIL_BOOL:
        return TK_FXT_ARG_BOOL;
    case TRACEKIT_DETAIL_INT:
        return (int64_t)word == (int32_t)word ? TK_FXT_ARG_INT32 : TK_FXT_ARG_INT64;
    case TRACEKIT_DETAIL_UINT:
        return word <= UINT32_MAX ? TK_FXT_ARG_UINT32 : TK_FXT_ARG_UINT64;
    case TRACEKIT_DETAIL_DOUBLE:
        return TK_FXT_ARG_DOUBLE;
    case TRACEKIT_DETAIL_POINTER:
        return TK_FXT_ARG_POINTER;
    case TRACEKIT_DETAIL_KOID:
        return TK_FXT_ARG_KOID;
    default:
        return tk_detail_has_text(detail) ? TK_FXT_ARG_STRING : TK_FXT_ARG_NULL;
    }
}

static bool has_value_word(tk_fxt_arg_type type)
{
    return type >= TK_FXT_ARG_INT64 && type <= TK_FXT_ARG_KOID && type != TK_FXT_ARG_STRING;
}

TK_ALWAYS_INLINE size_t argument_words(const tracekit_detail *detail, tk_fxt_event_type event)
{
    tk_fxt_arg_type type = arg_type_of(detail);
    bool is_number = type >= TK_FXT_ARG_INT32 && type <= TK_FXT_ARG_DOUBLE;
    if (detail->type == TRACEKIT_DETAIL_JSON || (event == TK_FXT_COUNTER && !is_number))
        return TOO_MANY_WORDS;
    size_t words = 1 + text_words(tk_detail_key(detail)) + has_value_word(type);
    return type == TK_FXT_ARG_STRING ? words + text_words(tk_detail_text(detail)) : words;
}

size_t tk_thread_buffer_measure(const tk_thread_buffer *buffer, const tk_request *request)
{
    tk_fxt_event_type type = type_of(request->phase);
    /* Viewers take no negative time, and only 32 bits of a pid or tid. */
    if (type == TK_FXT_EVENT_TYPES || request->time < 0 ||
        ((uint64_t)request->pid | (uint64_t)request->tid) > INT32_MAX)
        return 0;
    size_t words = (thread_ref(buffer, request) ? 2U : 4U) + name_words(request->category) +
                   name_words(request->name) + has_last_word(type);
    size_t arguments = 0;
    for (size_t i = 0; i < tk_request_detail_count(request); i++) {
        const tracekit_detail *detail = tk_request_detail(request, i);
        if (detail->type == TRACEKIT_DETAIL_STACK)
            return 0;
        if (!tk_detail_is_argument(detail))
            continue;
        if (++arguments > TK_FXT_MAX_ARGS)
            return 0;
        words += argument_words(detail, type);
    }
    return words < TK_FXT_MAX_WORDS ? words : 0;
}

/* The program may change a string between measuring and writing, but cannot move `end`. */
static tk_str clip(tk_str text, const uint64_t *at, const uint64_t *end)
{
    return tk_str_of(text.data, TK_MIN(text.size, (size_t)(end - at) * sizeof *at));
}

TK_ALWAYS_INLINE uint64_t *put_argument(uint64_t *at, const uint64_t *end,
                                        const tracekit_detail *detail)
{
    tk_fxt_arg_type type = arg_type_of(detail);
    uint64_t *header = at++;
    tk_str key = clip(tk_detail_key(detail), at + has_value_word(type), end);
    at = tk_put_stream(at, key);
    uint32_t value = 0;
    if (type == TK_FXT_ARG_STRING) {
        tk_str text = clip(tk_detail_text(detail), at, end);
        value = (uint32_t)tk_inline_ref(text);
        at = tk_put_stream(at, text);
    } else if (has_value_word(type)) {
        *at++ = detail->value.word;
    } else if (type != TK_FXT_ARG_NULL) {
        value = type == TK_FXT_ARG_BOOL ? detail->value.word != 0 : (uint32_t)detail->value.word;
    }
    *header = tk_fxt_arg_header(type, (uint64_t)(at - header), tk_inline_ref(key), value);
    return at;
}

uint64_t *tk_put_argument(uint64_t *at, const uint64_t *end, const tracekit_detail *detail)
{
    if (TK_UNLIKELY(!tk_detail_is_argument(detail)))
        return NULL;
    size_t words = argument_words(detail, TK_FXT_BEGIN);
    return TK_LIKELY(words <= (size_t)(end - at)) ? put_argument(at, at + words, detail) : NULL;
}

static uint64_t name_ref(const tk_name *name)
{
    return name->index ? name->index : tk_inline_ref(name->text);
}

static uint64_t *put_name(uint64_t *at, const tk_name *name)
{
    return name->index ? at : tk_put_stream(at, name->text);
}

uint64_t *tk_thread_buffer_add_plain(tk_thread_buffer *buffer, const tk_request *request,
                                     size_t words, bool spare)
{
    if (!tk_thread_buffer_reserve(buffer, words + spare, request->category, request->name))
        return NULL;
    tk_fxt_event_type type = type_of(request->phase);
    uint64_t thread = thread_ref(buffer, request);
    uint64_t *record = buffer->cursor;
    const uint64_t *end = record + words - has_last_word(type);
    uint64_t *at = record + 1;
    *at++ = (uint64_t)request->time;
    if (!thread) {
        *at++ = (uint64_t)request->pid;
        *at++ = (uint64_t)request->tid;
    }
    at = put_name(put_name(at, request->category), request->name);
    uint64_t arguments = 0;
    for (size_t i = 0; i < tk_request_detail_count(request); i++) {
        const tracekit_detail *detail = tk_request_detail(request, i);
        if (tk_detail_is_argument(detail) && end - at > has_value_word(arg_type_of(detail))) {
            at = put_argument(at, end, detail);
            arguments++;
        }
    }
    if (has_last_word(type))
        *at++ = type == TK_FXT_COMPLETE ? (uint64_t)request->end : request->id;
    if (spare)
        *at++ = 0;
    size_t size = (size_t)(at - record);
    uint64_t header = tk_fxt_event_header(size, type, arguments, thread,
                                          name_ref(request->category), name_ref(request->name));
    tk_thread_buffer_commit(buffer, record,
                            spare ? tk_with_event_type(header, buffer->begin_type) : header, size);
    return record;
}

bool tk_thread_buffer_add(tk_thread_buffer *buffer, const tk_request *request)
{
    size_t words = tk_thread_buffer_measure(buffer, request);
    if (TK_UNLIKELY(!words))
        return tk_thread_buffer_add_rich(buffer, request);
    return tk_thread_buffer_add_plain(buffer, request, words, false) != NULL;
}
