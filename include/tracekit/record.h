/*
 * Recording a program from within. See tracekit_record(3) and tracekit_record_event(3).
 *
 *     tracekit_record_start("app.fxt");
 *     {
 *         TRACEKIT_SCOPE("io", "load", TRACEKIT_STRING("path", path));
 *         TRACEKIT_INSTANT("io", "miss");
 *     }
 *     tracekit_record_stop();
 *
 * Any thread may use any of this at any time, and errno never changes. Strings are copied, and may
 * be built at run time; literals are faster. A macro evaluates its name and details only while its
 * category is recorded. With -DTRACEKIT_DISABLED all of it compiles to nothing.
 */
#ifndef TRACEKIT_RECORD_H
#define TRACEKIT_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#include "event.h"
#include "options.h"
#include "record/expansion.h"
#include "status.h"

/* clang-format off */

/* Events. Each takes any number of details after the parameters in its comment. */

/* (category, name): a span that ends with the enclosing block. */
#define TRACEKIT_SCOPE(...)           TRACEKIT_SCOPE_(__COUNTER__, __VA_ARGS__, TRACEKIT_LAST_)
/* A scope with the file as its category and the function as its name, without or with details. */
#define TRACEKIT_FUNCTION()           TRACEKIT_FUNCTION_(__COUNTER__, TRACEKIT_LAST_)
#define TRACEKIT_FUNCTION_WITH(...)   TRACEKIT_FUNCTION_(__COUNTER__, __VA_ARGS__, TRACEKIT_LAST_)
/* (category, name) and (category): an end closes its thread's innermost begin. */
#define TRACEKIT_BEGIN(...)           TRACEKIT_EVENT_('B', __VA_ARGS__, TRACEKIT_LAST_)
#define TRACEKIT_END(...)             TRACEKIT_END_(__VA_ARGS__, TRACEKIT_LAST_)
/* (category, name, start): a span from a time of tracekit_record_now() until now. */
#define TRACEKIT_SPAN(...)            TRACEKIT_SPAN_(INT64_MIN, __VA_ARGS__, TRACEKIT_LAST_)
/* (minimum, category, name, start): the same, but a shorter span is not even named. */
#define TRACEKIT_SPAN_OVER(...)       TRACEKIT_SPAN_(__VA_ARGS__, TRACEKIT_LAST_)

/* (category, name). Each argument of a counter is one series. */
#define TRACEKIT_INSTANT(...)         TRACEKIT_EVENT_('i', __VA_ARGS__, TRACEKIT_LAST_)
#define TRACEKIT_COUNTER(...)         TRACEKIT_EVENT_('C', __VA_ARGS__, TRACEKIT_LAST_)
/* (name): free-form metadata. */
#define TRACEKIT_METADATA(...)        TRACEKIT_EVENT_('M', "", __VA_ARGS__, TRACEKIT_LAST_)
/* (category, priority, format, values...): a log line, with a priority as in syslog(3). */
#define TRACEKIT_LOG(category, priority, ...)                                                      \
    TRACEKIT_INSTANT(category, "log", TRACEKIT_INT("priority", priority),                          \
                     TRACEKIT_STRING("message", TRACEKIT_FORMAT(__VA_ARGS__)))

/* (category, name, id). The id is an integer or a pointer, and pairs events across threads. */
#define TRACEKIT_ASYNC_BEGIN(...)     TRACEKIT_LINK_('b', __VA_ARGS__, TRACEKIT_LAST_)
#define TRACEKIT_ASYNC_INSTANT(...)   TRACEKIT_LINK_('n', __VA_ARGS__, TRACEKIT_LAST_)
#define TRACEKIT_ASYNC_END(...)       TRACEKIT_LINK_('e', __VA_ARGS__, TRACEKIT_LAST_)
#define TRACEKIT_FLOW_BEGIN(...)      TRACEKIT_LINK_('s', __VA_ARGS__, TRACEKIT_LAST_)
#define TRACEKIT_FLOW_STEP(...)       TRACEKIT_LINK_('t', __VA_ARGS__, TRACEKIT_LAST_)
#define TRACEKIT_FLOW_END(...)        TRACEKIT_LINK_('f', __VA_ARGS__, TRACEKIT_LAST_)
#define TRACEKIT_OBJECT_BEGIN(...)    TRACEKIT_LINK_('N', __VA_ARGS__, TRACEKIT_LAST_)
#define TRACEKIT_OBJECT_SNAPSHOT(...) TRACEKIT_LINK_('O', __VA_ARGS__, TRACEKIT_LAST_)
#define TRACEKIT_OBJECT_END(...)      TRACEKIT_LINK_('D', __VA_ARGS__, TRACEKIT_LAST_)
/* A begin now, and its end with the enclosing block, until which the strings must last. */
#define TRACEKIT_ASYNC_SCOPE(...)  TRACEKIT_PAIR_(__COUNTER__, 'b', 'e', __VA_ARGS__, TRACEKIT_LAST_)
#define TRACEKIT_FLOW_SCOPE(...)   TRACEKIT_PAIR_(__COUNTER__, 's', 'f', __VA_ARGS__, TRACEKIT_LAST_)
#define TRACEKIT_OBJECT_SCOPE(...) TRACEKIT_PAIR_(__COUNTER__, 'N', 'D', __VA_ARGS__, TRACEKIT_LAST_)

/* Details that are arguments. In C++, a `text` may also be a std::string or std::string_view. */

#define TRACEKIT_INT(key, value)        tracekit_word_(TRACEKIT_DETAIL_INT, key, (uint64_t)(int64_t)(value))
#define TRACEKIT_UINT(key, value)       tracekit_word_(TRACEKIT_DETAIL_UINT, key, (uint64_t)(value))
#define TRACEKIT_DOUBLE(key, value)     tracekit_real_(key, (double)(value))
#define TRACEKIT_BOOL(key, value)       tracekit_word_(TRACEKIT_DETAIL_BOOL, key, (value) ? 1 : 0)
#define TRACEKIT_NULL(key)              tracekit_word_(TRACEKIT_DETAIL_NULL, key, 0)
#define TRACEKIT_POINTER(key, value)    tracekit_word_(TRACEKIT_DETAIL_POINTER, key, (uintptr_t)(value))
#define TRACEKIT_KOID(key, value)       tracekit_word_(TRACEKIT_DETAIL_KOID, key, (uint64_t)(value))
#define TRACEKIT_STRING(key, text)      tracekit_string_(TRACEKIT_DETAIL_STRING, key, text)
#define TRACEKIT_TEXT(key, data, size)  tracekit_data_(TRACEKIT_DETAIL_STRING, key, data, size)
#define TRACEKIT_JSON(key, text)        tracekit_string_(TRACEKIT_DETAIL_JSON, key, text)

/* Details that change the event. */

#define TRACEKIT_AT(time)               tracekit_word_(TRACEKIT_DETAIL_TIME, NULL, (uint64_t)(time))
#define TRACEKIT_DURATION(time)         tracekit_word_(TRACEKIT_DETAIL_DURATION, NULL, (uint64_t)(time))
#define TRACEKIT_PID(pid)               tracekit_word_(TRACEKIT_DETAIL_PID, NULL, (uint64_t)(pid))
#define TRACEKIT_TID(tid)               tracekit_word_(TRACEKIT_DETAIL_TID, NULL, (uint64_t)(tid))
#define TRACEKIT_ID(id)                 tracekit_word_(TRACEKIT_DETAIL_ID, NULL, TRACEKIT_ID_(id))
/* An array of strings, outermost frame first. */
#define TRACEKIT_STACK(frames, count)   tracekit_data_(TRACEKIT_DETAIL_STACK, NULL, frames, count)
/* Keeps a span only if it lasts so long. */
#define TRACEKIT_MIN_DURATION(time)     tracekit_word_(TRACEKIT_DETAIL_MIN_DURATION, NULL, (uint64_t)(time))
/* Makes a span part of the one directly around it, if that has the same name. */
#define TRACEKIT_FOLD()                 tracekit_word_(TRACEKIT_DETAIL_FOLD, NULL, 0)

/* A name or string as printf would write it, cut at 1023 bytes. It lasts for its macro. */
#define TRACEKIT_FORMAT(...)            TRACEKIT_FORMAT_(__VA_ARGS__)

/* Causal tasks. See tracekit_record_task(3), also for the calls that get and set the current one. */

/* Details that make a span the source of a chain of tasks, or the run of a dispatched task. */
#define TRACEKIT_SOURCE()               tracekit_word_(TRACEKIT_DETAIL_SOURCE, NULL, 0)
#define TRACEKIT_RUN(task)              tracekit_run_(task)
/* (&task, category, name): fills in a child of the current task, to be run later or elsewhere. */
#define TRACEKIT_DISPATCH(...)          TRACEKIT_DISPATCH_(__VA_ARGS__, TRACEKIT_LAST_)
/* (category, text): attaches the text and the details to the current task. */
#define TRACEKIT_LABEL(...)             TRACEKIT_EVENT_(TRACEKIT_KIND_LABEL, __VA_ARGS__, TRACEKIT_LAST_)
/* Makes a task the current one until the block ends. */
#define TRACEKIT_TASK_SCOPE(task)       TRACEKIT_TASK_SCOPE_(__COUNTER__, task)

/* clang-format on */

/* Gets each event, on a thread of the recorder's; false ends the recording. */
typedef bool (*tracekit_record_sink)(void *context, const tracekit_event *event);

/* Must be safe to call wherever events are recorded, and never go back. */
typedef int64_t (*tracekit_record_clock)(void);

#ifndef TRACEKIT_DISABLED

/*
 * Starts the process's one recording. The path's ending gives the format, FXT by default; %p in it
 * is the pid and %t the time. NULL follows $TRACEKIT_OUTPUT, and does nothing if that is not set.
 */
TRACEKIT_API tracekit_status tracekit_record_start(const char *path);

/* The same, with the format, compression and level of the options where they give them. */
TRACEKIT_API tracekit_status tracekit_record_start_with(const char *path,
                                                        const tracekit_options *options);

/* A flight recorder, which keeps the latest `size` bytes in an FXT file, or for NULL in memory. */
TRACEKIT_API tracekit_status tracekit_record_start_ring(const char *path, uint64_t size);

/* The stream or context stays the caller's until the stop. `options` may be NULL, for JSON. */
TRACEKIT_API tracekit_status tracekit_record_start_stream(FILE *stream,
                                                          const tracekit_options *options);
TRACEKIT_API tracekit_status tracekit_record_start_sink(tracekit_record_sink sink, void *context);

/* Ends the caller's open spans and completes the trace, as exit() does. Returns the status. */
TRACEKIT_API tracekit_status tracekit_record_stop(void);

/* Returns once the output has every event so far. An FXT file always has. */
TRACEKIT_API tracekit_status tracekit_record_flush(void);

/* Writes what the flight recorder holds to a trace of any format, while recording goes on. */
TRACEKIT_API tracekit_status tracekit_record_save(const char *path);

/* Spans that are open at a pause still get their end. */
TRACEKIT_API void tracekit_record_pause(void);
TRACEKIT_API void tracekit_record_resume(void);

/* Globs such as "io*,net,-io.debug", at once and for later recordings. NULL selects all. */
TRACEKIT_API tracekit_status tracekit_record_set_categories(const char *globs);

/* How long an event may wait in memory, for outputs that buffer. Default: 100 ms. */
TRACEKIT_API void tracekit_record_set_flush_interval(int64_t nanoseconds);

/* Between recordings: makes all times ticks of this clock. NULL restores nanoseconds. */
TRACEKIT_API tracekit_status tracekit_record_set_clock(tracekit_record_clock clock,
                                                       uint64_t ticks_per_second);

/* Whether events of that category are being recorded; for NULL, whether any may be. */
TRACEKIT_API bool tracekit_record_is_on(const char *category);

/* Of the latest recording: its first error, the events that it lost, and its file or "". */
TRACEKIT_API tracekit_status tracekit_record_status(void);
TRACEKIT_API uint64_t tracekit_record_lost(void);
TRACEKIT_API size_t tracekit_record_path(char *path, size_t size);

/* Why the latest call or recording failed, or "". These two fill a buffer as snprintf does. */
TRACEKIT_API size_t tracekit_record_message(char *message, size_t size);

/* The time of an event recorded now: nanoseconds, close to CLOCK_MONOTONIC. */
TRACEKIT_API int64_t tracekit_record_now(void);

/* An id that no other call gives, in this process or another. Never 0. */
TRACEKIT_API uint64_t tracekit_record_new_id(void);

/* A copy that lasts as long as the process and is made only once; "" if there is no memory. */
TRACEKIT_API const char *tracekit_record_keep_string(const char *text);

/* These may come before the start, and hold for later recordings. Names are cut at 255 bytes. */
TRACEKIT_API void tracekit_record_name_process(const char *name);
TRACEKIT_API void tracekit_record_name_thread(const char *name);

/* A virtual thread, for TRACEKIT_TID. Viewers list those of lower `order` first. */
TRACEKIT_API int64_t tracekit_record_new_thread(const char *name, int order);

/*
 * The calling thread's open spans, of which 0 is the outermost. False past the innermost. The
 * strings last while the span is open, and either may be NULL. Safe in the handler of a crash.
 */
TRACEKIT_API bool tracekit_record_open_span(size_t depth, tracekit_string *category,
                                            tracekit_string *name);

#else
#include "record/disabled.h"
#endif

#endif
