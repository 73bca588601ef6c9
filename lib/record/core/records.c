#define _GNU_SOURCE
#include "record/core/records.h"

#include <errno.h>

#include "base/utf8.h"
#include "model/recorded.h"
#include "record/core/session.h"

enum {
    PROVIDER_ID = 1,
    PROVIDER_WORDS = 3,
    LOSS_AT = 1 + PROVIDER_WORDS + TK_CLOCK_WORDS,
    TITLE_AT = LOSS_AT + TK_LOSS_WORDS,
    WRAP_AT = TITLE_AT + TK_TITLE_WORDS
};

void tk_copy_title(char title[TK_LONGEST_TITLE + 1], const char *text)
{
    tk_str kept = tk_utf8_prefix(tk_str_from(text ? text : ""), TK_LONGEST_TITLE);
    *tk_put_bytes(title, kept.data, kept.size) = '\0';
}

uint64_t *tk_put_title(uint64_t *at, int64_t pid, int64_t tid, const char *title)
{
    tk_str text = tk_str_from(title);
    uint64_t *header = at++;
    *at++ = (uint64_t)(tid ? tid : pid);
    at = tk_put_stream(at, text);
    if (tid) {
        *at++ = tk_fxt_arg_header(TK_FXT_ARG_KOID, 3, tk_inline_ref(TK_STR("process")), 0);
        at = tk_put_stream(at, TK_STR("process"));
        *at++ = (uint64_t)pid;
    }
    *header = tk_fxt_kernel_object_header((uint64_t)(at - header),
                                          tid ? TK_FXT_THREAD_OBJECT : TK_FXT_PROCESS_OBJECT,
                                          tk_inline_ref(text), tid ? 1 : 0);
    return at;
}

uint64_t *tk_put_clock(uint64_t *at)
{
    *at++ = tk_fxt_header(TK_FXT_INITIALIZATION, TK_CLOCK_WORDS);
    *at++ = tk_session.plan.ticks_per_second;
    *at++ = (uint64_t)tk_session.plan.base_time;
    *at++ = (uint64_t)tk_session.plan.base_wall_time;
    return at;
}

/* FXT's own "buffer full", and an instant, since viewers show nothing for the former. */
uint64_t *tk_put_loss(uint64_t *at, uint64_t count)
{
    tk_str category = TK_STR(TK_LOSS_CATEGORY);
    tk_str name = TK_STR(TK_LOSS_NAME);
    tk_str key = TK_STR("count");
    *at++ = tk_fxt_header(TK_FXT_METADATA, 1) | TK_FXT_PROVIDER_EVENT << 16 | PROVIDER_ID << 20;
    *at++ = tk_fxt_event_header(TK_LOSS_WORDS - 1, TK_FXT_INSTANT, 1, 0, tk_inline_ref(category),
                                tk_inline_ref(name));
    *at++ = (uint64_t)tk_session.first_loss_time;
    *at++ = (uint64_t)tk_session.pid;
    *at++ = (uint64_t)tk_session.pid;
    at = tk_put_stream(tk_put_stream(at, category), name);
    *at++ = tk_fxt_arg_header(TK_FXT_ARG_UINT64, 3, tk_inline_ref(key), 0);
    at = tk_put_stream(at, key);
    *at++ = count;
    return at;
}

const uint64_t *tk_front_page(bool declares_wall_clock)
{
    static uint64_t page[TK_PAGE_WORDS];
    memset(page, 0, sizeof page);
    tk_str provider = TK_STR(TK_RECORDER_PROVIDER);
    page[0] = TK_FXT_MAGIC;
    page[1] = tk_fxt_provider_header(PROVIDER_WORDS, PROVIDER_ID, provider.size);
    *tk_put_clock(tk_put_stream(page + 2, provider)) = tk_padding(TK_LOSS_WORDS);
    if (!declares_wall_clock) {
        page[LOSS_AT - TK_CLOCK_WORDS] = tk_fxt_header(TK_FXT_INITIALIZATION, 2);
        page[LOSS_AT - 2] = tk_padding(2);
    }
    char title[TK_LONGEST_TITLE + 1];
    tk_copy_title(title, program_invocation_short_name);
    uint64_t *end = tk_put_title(page + TITLE_AT, tk_session.pid, 0, title);
    *end = tk_padding((size_t)(page + WRAP_AT - end));
    page[WRAP_AT] = tk_padding(TK_PAGE_WORDS - WRAP_AT);
    return page;
}

void tk_front_note_loss(uint64_t *page, uint64_t count)
{
    uint64_t notice[TK_LOSS_WORDS];
    tk_put_loss(notice, count);
    for (size_t i = TK_LOSS_WORDS; i-- > 0;)
        TK_PUBLISH(page[LOSS_AT + i], notice[i]);
}

void tk_front_erase_title(uint64_t *page)
{
    tk_record_erase(page + TITLE_AT);
}

void tk_front_note_wrap(uint64_t *page)
{
    tk_str name = TK_STR(TK_RING_WRAPPED_NAME);
    uint64_t *end = tk_put_stream(page + WRAP_AT + 1, name);
    *end = tk_padding((size_t)(page + TK_PAGE_WORDS - end));
    TK_PUBLISH(page[WRAP_AT], tk_fxt_blob_header((uint64_t)(end - page) - WRAP_AT,
                                                 tk_inline_ref(name), 0, TK_FXT_RAW_BLOB));
}
