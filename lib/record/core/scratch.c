#include "record/core/scratch.h"

static void *take(tk_thread_buffer *buffer, size_t count, size_t size)
{
    size_t left = TK_COUNT(buffer->scratch) - buffer->scratch_used;
    if (count > left * sizeof *buffer->scratch / size)
        return NULL;
    void *room = buffer->scratch + buffer->scratch_used;
    buffer->scratch_used += tk_fxt_words(count * size);
    return room;
}

/* The copy ends with NUL. */
static const char *copy_text(tk_thread_buffer *buffer, tk_str text)
{
    char *copy = take(buffer, (size_t)text.size + 1, 1);
    if (copy)
        *tk_put_bytes(copy, text.data, text.size) = '\0';
    return copy;
}

const tk_name *tk_scratch_keep_name(tk_thread_buffer *buffer, const tk_name *name)
{
    if (name->is_kept)
        return name;
    tk_name *copy = take(buffer, 1, sizeof *copy);
    const char *text = copy ? copy_text(buffer, name->text) : NULL;
    if (!text)
        return &tk_any_category;
    *copy = (tk_name){.text = tk_str_of(text, name->text.size)};
    return copy;
}

static const void *copy_stack(tk_thread_buffer *buffer, const char *const *frames, size_t count)
{
    const char **copy = take(buffer, count, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++) {
        copy[i] = copy_text(buffer, tk_str_from(frames[i] ? frames[i] : ""));
        if (!copy[i])
            return NULL;
    }
    return copy;
}

/* Makes the detail point to the scratch stack alone. */
static bool detach(tk_thread_buffer *buffer, tracekit_detail *detail)
{
    if (tk_detail_is_argument(detail)) {
        detail->key = copy_text(buffer, tk_detail_key(detail));
        if (!detail->key)
            return false;
    }
    if (tk_detail_has_text(detail))
        detail->value.data = copy_text(buffer, tk_detail_text(detail));
    else if (detail->type == TRACEKIT_DETAIL_STACK && detail->value.data)
        detail->value.data = copy_stack(buffer, detail->value.data, detail->size);
    else
        return true;
    return detail->value.data != NULL;
}

const tk_request *tk_scratch_copy_request(tk_thread_buffer *buffer, const tk_request *request,
                                          const tk_name *category, const tk_name *name)
{
    size_t count = tk_request_detail_count(request);
    tk_request *copy = take(buffer, 1, sizeof *copy);
    tracekit_detail *details = take(buffer, count, sizeof *details);
    if (!copy || !details)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        details[i] = *tk_request_detail(request, i);
        if (!detach(buffer, &details[i]))
            return NULL;
    }
    *copy = *request;
    copy->category = category;
    copy->name = name;
    copy->details = (tk_details){details, count};
    copy->more = (tk_details){0};
    return copy;
}
