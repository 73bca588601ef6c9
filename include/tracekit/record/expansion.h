/*
 * What the macros of <tracekit/record.h> expand to. Programs compile these types in, so they are
 * final. Language bindings may use all whose name does not end in an underscore.
 */
#ifndef TRACEKIT_RECORD_EXPANSION_H
#define TRACEKIT_RECORD_EXPANSION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "../status.h"

/* A task of a causal chain; copy it freely. All zeros means no task. */
typedef struct tracekit_task {
    uint64_t id;
    uint64_t parent; /* 0 for a source */
    uint64_t source;
} tracekit_task;

/* A library ignores the types that it does not know. Those below 32 are arguments, with a key. */
enum {
    TRACEKIT_DETAIL_NULL = 0,
    TRACEKIT_DETAIL_BOOL = 1,
    TRACEKIT_DETAIL_INT = 2,
    TRACEKIT_DETAIL_UINT = 3,
    TRACEKIT_DETAIL_DOUBLE = 4,
    TRACEKIT_DETAIL_STRING = 5,
    TRACEKIT_DETAIL_JSON = 6,
    TRACEKIT_DETAIL_POINTER = 7,
    TRACEKIT_DETAIL_KOID = 8,
    TRACEKIT_DETAIL_TIME = 32,
    TRACEKIT_DETAIL_DURATION = 33,
    TRACEKIT_DETAIL_PID = 34,
    TRACEKIT_DETAIL_TID = 35,
    TRACEKIT_DETAIL_ID = 36,
    TRACEKIT_DETAIL_STACK = 37,
    TRACEKIT_DETAIL_MIN_DURATION = 38,
    TRACEKIT_DETAIL_FOLD = 39,
    TRACEKIT_DETAIL_SOURCE = 40,
    TRACEKIT_DETAIL_RUN = 41,     /* `data` is the task */
    TRACEKIT_DETAIL_DISPATCH = 42 /* `task` is filled in */
};

typedef struct tracekit_detail {
    const char *key;
    union {
        uint64_t word;
        double real;
        const void *data;
        tracekit_task *task;
    } value;
    size_t size; /* of `data`, in bytes or frames; SIZE_MAX for a string that ends with NUL */
    uint32_t type;
} tracekit_detail;

/* A kind of event is its phase in Chrome JSON, or one of these. */
enum {
    TRACEKIT_KIND_SCOPE = 256,
    TRACEKIT_KIND_DISPATCH = 257,
    TRACEKIT_KIND_LABEL = 258
};

/* The bits of a gate. */
enum {
    TRACEKIT_GATE_ON = 1,
    TRACEKIT_GATE_PAIRING = 2, /* begins and ends must be reported, even if they are not recorded */
    TRACEKIT_GATE_UNKNOWN = 4  /* tracekit_record_resolve has yet to see the site */
};

/*
 * A place in a program that records events. The library never keeps its address, so code can be
 * unloaded. `category` and `name` are NULL unless they are the same on every call.
 */
typedef struct tracekit_site {
    const char *gate;
    const void *cache;
    const char *category;
    const char *name;
} tracekit_site;

/* clang-format off */
#define TRACEKIT_SITE(category, name) {"\7", NULL, category, name}
/* clang-format on */

#ifndef TRACEKIT_DISABLED

/* Saves a jump on each call into the shared library. */
#if defined(__has_attribute) && !defined(__clang__)
#if __has_attribute(noplt)
#define TRACEKIT_HOT_ __attribute__((noplt))
#endif
#endif
#ifndef TRACEKIT_HOT_
#define TRACEKIT_HOT_
#endif

/* Points the site to its real gate, and returns that gate's bits. */
TRACEKIT_API int tracekit_record_resolve(tracekit_site *site);

/*
 * Records any event; `site` may be NULL. For a scope it returns what tracekit_record_close takes;
 * for other kinds, 0 unless the event was accepted.
 */
TRACEKIT_API uint64_t tracekit_record_event(tracekit_site *site, int kind, const char *category,
                                            const char *name, const tracekit_detail *details,
                                            size_t count) TRACEKIT_HOT_;

/* Ends a scope, and all that is still open in it, on the thread that began it. Accepts 0. */
TRACEKIT_API void tracekit_record_close(uint64_t scope) TRACEKIT_HOT_;

/* snprintf that returns `text` and keeps errno. */
TRACEKIT_API const char *tracekit_record_format(char *text, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The calling thread's current task, which is all zeros outside any. */
TRACEKIT_API tracekit_task tracekit_record_task(void);
TRACEKIT_API void tracekit_record_set_task(tracekit_task task);

#endif

#define TRACEKIT_INLINE_                                                                           \
    static inline __attribute__((always_inline, no_instrument_function, unused))

TRACEKIT_INLINE_ tracekit_detail tracekit_word_(uint32_t type, const char *key, uint64_t word)
{
    tracekit_detail detail = {key, {word}, 0, type};
    return detail;
}

TRACEKIT_INLINE_ tracekit_detail tracekit_real_(const char *key, double real)
{
    tracekit_detail detail = {key, {0}, 0, TRACEKIT_DETAIL_DOUBLE};
    detail.value.real = real;
    return detail;
}

TRACEKIT_INLINE_ tracekit_detail tracekit_data_(uint32_t type, const char *key, const void *data,
                                                size_t size)
{
    tracekit_detail detail = {key, {0}, size, type};
    detail.value.data = data;
    return detail;
}

TRACEKIT_INLINE_ tracekit_detail tracekit_string_(uint32_t type, const char *key, const char *text)
{
    return tracekit_data_(type, key, text, SIZE_MAX);
}

#if defined(__cplusplus) && __cplusplus >= 201103L
extern "C++" {
template <typename Text, typename = typename Text::traits_type>
TRACEKIT_INLINE_ tracekit_detail tracekit_string_(uint32_t type, const char *key, const Text &text)
{
    const char *data = text.empty() ? "" : text.data();
    return tracekit_data_(type, key, data, text.size());
}
}
#endif

TRACEKIT_INLINE_ tracekit_detail tracekit_run_(const tracekit_task *task)
{
    return tracekit_data_(TRACEKIT_DETAIL_RUN, NULL, task, 0);
}

TRACEKIT_INLINE_ tracekit_detail tracekit_dispatch_(tracekit_task *task)
{
    tracekit_detail detail = {NULL, {0}, 0, TRACEKIT_DETAIL_DISPATCH};
    detail.value.task = task;
    return detail;
}

/* It ends every list of details, since C11 allows no empty "...". */
#define TRACEKIT_LAST_ tracekit_word_(TRACEKIT_DETAIL_NULL, NULL, 0)

#if UINTPTR_MAX == UINT64_MAX
#define TRACEKIT_ID_(id) ((uint64_t)(id))
#else
#define TRACEKIT_ID_(id) (sizeof(id) > sizeof(uintptr_t) ? (uint64_t)(id) : (uintptr_t)(id))
#endif

#define TRACEKIT_DISPATCH_(task, category, name, ...)                                              \
    do {                                                                                           \
        tracekit_task *tracekit_task_ = (task);                                                    \
        tracekit_task_->id = tracekit_task_->parent = tracekit_task_->source = 0;                  \
        TRACEKIT_EVENT_(TRACEKIT_KIND_DISPATCH, category, name,                                    \
                        tracekit_dispatch_(tracekit_task_), __VA_ARGS__);                          \
    } while (0)

#define TRACEKIT_END_(category, ...) TRACEKIT_EVENT_('E', category, "", __VA_ARGS__)

#define TRACEKIT_LINK_(kind, category, name, id, ...)                                              \
    TRACEKIT_EVENT_(kind, category, name, TRACEKIT_ID(id), __VA_ARGS__)

#ifndef TRACEKIT_DISABLED

TRACEKIT_INLINE_ bool tracekit_passes_(tracekit_site *site, int kind)
{
    int wanted = kind == 'B' || kind == 'E' ? TRACEKIT_GATE_PAIRING : TRACEKIT_GATE_ON;
    const char *gate = __atomic_load_n(&site->gate, __ATOMIC_ACQUIRE);
    int bits = (unsigned char)__atomic_load_n(gate, __ATOMIC_RELAXED);
    if (__builtin_expect(!(bits & wanted), 1))
        return false;
    return !(bits & TRACEKIT_GATE_UNKNOWN) || (tracekit_record_resolve(site) & wanted);
}

TRACEKIT_INLINE_ void tracekit_close_(const uint64_t *scope)
{
    if (__builtin_expect(*scope != 0, 0))
        tracekit_record_close(*scope);
}

TRACEKIT_INLINE_ void tracekit_restore_(const tracekit_task *task)
{
    tracekit_record_set_task(*task);
}

typedef struct tracekit_pair_ {
    tracekit_site *site; /* NULL if the begin was not recorded */
    int end;
    const char *category;
    const char *name;
    uint64_t id;
} tracekit_pair_;

TRACEKIT_INLINE_ void tracekit_end_pair_(const tracekit_pair_ *pair)
{
    tracekit_detail id = tracekit_word_(TRACEKIT_DETAIL_ID, NULL, pair->id);
    if (pair->site)
        tracekit_record_event(pair->site, pair->end, pair->category, pair->name, &id, 1);
}

/* A call is one expression, so that the temporaries of C++ outlast it. */
#ifdef __cplusplus
extern "C++" {
#if __cplusplus >= 201103L
template <typename... Details>
TRACEKIT_INLINE_ uint64_t tracekit_call_(tracekit_site *site, int kind, const char *category,
                                         const char *name, Details... details)
{
    const tracekit_detail list[] = {details...};
    return tracekit_record_event(site, kind, category, name, sizeof...(details) > 1 ? list : NULL,
                                 sizeof...(details) - 1);
}

/* Keeps Clang from warning that a temporary's text, which is never stored, would dangle. */
constexpr const char *tracekit_fixed_(const char *text)
{
    return text;
}
#define TRACEKIT_FIXED_ tracekit_fixed_
#else
/* C++03, for minitrace's macros: up to two details, and TRACEKIT_LAST_. */
TRACEKIT_INLINE_ uint64_t tracekit_call_(tracekit_site *site, int kind, const char *category,
                                         const char *name, tracekit_detail first,
                                         tracekit_detail second = TRACEKIT_LAST_,
                                         tracekit_detail = TRACEKIT_LAST_)
{
    const tracekit_detail list[] = {first, second};
    size_t count = second.type || second.key ? 2 : first.type || first.key ? 1 : 0;
    return tracekit_record_event(site, kind, category, name, list, count);
}
#define TRACEKIT_FIXED_(text) (text)
#endif

struct tracekit_text_ {
    char bytes[1024];
    __attribute__((no_instrument_function)) char *room()
    {
        return bytes;
    }
};
}
#define TRACEKIT_CALL_ tracekit_call_
#define TRACEKIT_FORMAT_(...) tracekit_record_format(tracekit_text_().room(), 1024, __VA_ARGS__)
#else
#define TRACEKIT_COUNT_(...)                                                                       \
    (sizeof((tracekit_detail[]){__VA_ARGS__}) / sizeof(tracekit_detail) - 1)
#define TRACEKIT_CALL_(site, kind, category, name, ...)                                            \
    tracekit_record_event(site, kind, category, name,                                              \
                          TRACEKIT_COUNT_(__VA_ARGS__) ? (tracekit_detail[]){__VA_ARGS__} : NULL,  \
                          TRACEKIT_COUNT_(__VA_ARGS__))
#define TRACEKIT_FIXED_(text) (text)
#define TRACEKIT_FORMAT_(...) tracekit_record_format((char[1024]){0}, 1024, __VA_ARGS__)
#endif

#define TRACEKIT_IF_LITERAL_(text)                                                                 \
    TRACEKIT_FIXED_(__builtin_constant_p(text) ? (text) : (const char *)NULL)
#define TRACEKIT_DECLARE_(site, category, name)                                                    \
    static tracekit_site site =                                                                    \
        TRACEKIT_SITE(TRACEKIT_IF_LITERAL_(category), TRACEKIT_IF_LITERAL_(name))
#define TRACEKIT_AT_EXIT_(function) __attribute__((cleanup(function), unused))

#define TRACEKIT_EVENT_(kind, category, name, ...)                                                 \
    do {                                                                                           \
        TRACEKIT_DECLARE_(tracekit_site_, category, name);                                         \
        if (tracekit_passes_(&tracekit_site_, kind))                                               \
            TRACEKIT_CALL_(&tracekit_site_, kind, category, name, __VA_ARGS__);                    \
    } while (0)

#define TRACEKIT_SPAN_(minimum, category, name, start, ...)                                        \
    do {                                                                                           \
        TRACEKIT_DECLARE_(tracekit_site_, category, name);                                         \
        if (!tracekit_passes_(&tracekit_site_, 'X'))                                               \
            break;                                                                                 \
        int64_t tracekit_start_ = (start);                                                         \
        int64_t tracekit_length_ = tracekit_record_now() - tracekit_start_;                        \
        if (tracekit_length_ >= (minimum))                                                         \
            TRACEKIT_CALL_(&tracekit_site_, 'X', category, name, TRACEKIT_AT(tracekit_start_),     \
                           TRACEKIT_DURATION(tracekit_length_), __VA_ARGS__);                      \
    } while (0)

/* `number` makes the names unique. It passes through a second macro to be expanded. */
#define TRACEKIT_JOIN_(prefix, number) prefix##number##_
#define TRACEKIT_OWN_SITE_(number) TRACEKIT_JOIN_(tracekit_site_, number)
#define TRACEKIT_OWN_(number) TRACEKIT_JOIN_(tracekit_scope_, number)

#define TRACEKIT_OPEN_(number, category, name, ...)                                                \
    const uint64_t TRACEKIT_OWN_(number) TRACEKIT_AT_EXIT_(tracekit_close_) =                      \
        tracekit_passes_(&TRACEKIT_OWN_SITE_(number), TRACEKIT_KIND_SCOPE)                         \
            ? TRACEKIT_CALL_(&TRACEKIT_OWN_SITE_(number), TRACEKIT_KIND_SCOPE, category, name,     \
                             __VA_ARGS__)                                                          \
            : 0

#define TRACEKIT_SCOPE_(number, category, name, ...)                                               \
    TRACEKIT_DECLARE_(TRACEKIT_OWN_SITE_(number), category, name);                                 \
    TRACEKIT_OPEN_(number, category, name, __VA_ARGS__)

#define TRACEKIT_FUNCTION_(number, ...)                                                            \
    static tracekit_site TRACEKIT_OWN_SITE_(number) = TRACEKIT_SITE(__FILE__, __func__);           \
    TRACEKIT_OPEN_(number, __FILE__, __func__, __VA_ARGS__)

#define TRACEKIT_PAIR_(number, begin, end, pair_category, pair_name, pair_id, ...)                 \
    TRACEKIT_DECLARE_(TRACEKIT_OWN_SITE_(number), pair_category, pair_name);                       \
    tracekit_pair_ TRACEKIT_OWN_(number)                                                           \
        TRACEKIT_AT_EXIT_(tracekit_end_pair_) = {NULL, end, NULL, NULL, 0};                        \
    if (tracekit_passes_(&TRACEKIT_OWN_SITE_(number), begin) &&                                    \
        (TRACEKIT_OWN_(number).category = (pair_category),                                         \
         TRACEKIT_OWN_(number).name = (pair_name),                                                 \
         TRACEKIT_OWN_(number).id = TRACEKIT_ID_(pair_id),                                         \
         TRACEKIT_CALL_(&TRACEKIT_OWN_SITE_(number), begin, TRACEKIT_OWN_(number).category,        \
                        TRACEKIT_OWN_(number).name, TRACEKIT_ID(TRACEKIT_OWN_(number).id),         \
                        __VA_ARGS__)))                                                             \
    TRACEKIT_OWN_(number).site = &TRACEKIT_OWN_SITE_(number)

#define TRACEKIT_TASK_SCOPE_(number, task)                                                         \
    const tracekit_task TRACEKIT_OWN_(number) TRACEKIT_AT_EXIT_(tracekit_restore_) =               \
        tracekit_record_task();                                                                    \
    tracekit_record_set_task(task)

#endif

#endif
