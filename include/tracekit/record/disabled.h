/*
 * <tracekit/record.h> under TRACEKIT_DISABLED. Arguments are never evaluated, but the compiler
 * still checks them and counts them as used.
 */
#ifndef TRACEKIT_RECORD_DISABLED_H
#define TRACEKIT_RECORD_DISABLED_H

#include "expansion.h"

/* Never defined: they stand only where nothing is evaluated. */
int tracekit_mention_(int first, ...);
const char *tracekit_mention_format_(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define TRACEKIT_MENTION_(...) ((void)(0 ? tracekit_mention_(0, __VA_ARGS__) : 0))

#define TRACEKIT_FORMAT_ tracekit_mention_format_
#define TRACEKIT_EVENT_ TRACEKIT_MENTION_
#define TRACEKIT_SPAN_ TRACEKIT_MENTION_
#define TRACEKIT_SCOPE_ TRACEKIT_MENTION_
#define TRACEKIT_FUNCTION_ TRACEKIT_MENTION_
#define TRACEKIT_PAIR_ TRACEKIT_MENTION_
#define TRACEKIT_TASK_SCOPE_ TRACEKIT_MENTION_

TRACEKIT_INLINE_ tracekit_status tracekit_ok_(void)
{
    return TRACEKIT_OK;
}

TRACEKIT_INLINE_ bool tracekit_no_(void)
{
    return false;
}

TRACEKIT_INLINE_ size_t tracekit_no_text_(char *text, size_t size)
{
    if (size > 0)
        text[0] = '\0';
    return 0;
}

TRACEKIT_INLINE_ tracekit_task tracekit_no_task_(void)
{
    tracekit_task none = {0, 0, 0};
    return none;
}

TRACEKIT_INLINE_ int64_t tracekit_zero_(void)
{
    return 0;
}

#define TRACEKIT_OK_(...) (TRACEKIT_MENTION_(__VA_ARGS__), tracekit_ok_())

#define tracekit_record_start(path) TRACEKIT_OK_(path)
#define tracekit_record_start_with(path, options) TRACEKIT_OK_(path, options)
#define tracekit_record_start_ring(path, size) TRACEKIT_OK_(path, size)
#define tracekit_record_start_stream(stream, options) TRACEKIT_OK_(stream, options)
#define tracekit_record_start_sink(sink, context) TRACEKIT_OK_(sink, context)
#define tracekit_record_stop() tracekit_ok_()
#define tracekit_record_flush() tracekit_ok_()
#define tracekit_record_save(path) TRACEKIT_OK_(path)
#define tracekit_record_pause() ((void)0)
#define tracekit_record_resume() ((void)0)
#define tracekit_record_set_categories(globs) TRACEKIT_OK_(globs)
#define tracekit_record_set_flush_interval(nanoseconds) TRACEKIT_MENTION_(nanoseconds)
#define tracekit_record_set_clock(clock, ticks_per_second) TRACEKIT_OK_(clock, ticks_per_second)
#define tracekit_record_is_on(category) (TRACEKIT_MENTION_(category), tracekit_no_())
#define tracekit_record_status() tracekit_ok_()
#define tracekit_record_lost() ((uint64_t)tracekit_zero_())
#define tracekit_record_path(path, size) tracekit_no_text_(path, size)
#define tracekit_record_message(message, size) tracekit_no_text_(message, size)
#define tracekit_record_now() tracekit_zero_()
#define tracekit_record_new_id() ((uint64_t)tracekit_zero_())
#define tracekit_record_keep_string(text) (text)
#define tracekit_record_name_process(name) TRACEKIT_MENTION_(name)
#define tracekit_record_name_thread(name) TRACEKIT_MENTION_(name)
#define tracekit_record_new_thread(name, order) (TRACEKIT_MENTION_(name, order), tracekit_zero_())
#define tracekit_record_open_span(depth, category, name)                                           \
    (TRACEKIT_MENTION_(depth, category, name), tracekit_no_())
#define tracekit_record_task() tracekit_no_task_()
#define tracekit_record_set_task(task) TRACEKIT_MENTION_(task)

#endif
