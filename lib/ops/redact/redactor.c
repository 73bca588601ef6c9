#include "ops/redact/redactor.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/json_text.h"
#include "ops/redact/locations.h"

enum {
    LONGEST_CACHED = 1024,
    CACHE_BYTES = 4 << 20
};

typedef struct outcome {
    tk_str text; /* empty if nothing was found */
    uint32_t counts[TK_SECRET_KINDS];
} outcome;

static const tk_str openings[] = {TK_STR_INIT("<path-"), TK_STR_INIT("<url-"),
                                  TK_STR_INIT("<text-")};

/* The words that give a trace its meaning. A pattern such as "[a-z]+" must leave it a trace. */
static const char format_words[] =
    " CpuProfile Profile ProfileChunk args atrace atrace_flags atrace_ip atrace_text"
    " baseTimeNanoseconds bind_id bp callFrame cat category children cname columnNumber comm"
    " cookie cpu cpuProfile cutBefore data displayTimeUnit dur e endTime esf flow_in flow_out"
    " ftrace functionName fxt g global head hitCount id id2 issue_ts labels lineNumber local ms"
    " name next_pid nodes ns p packet parent pid prev_pid process_labels process_name"
    " process_sort_index s samples scope scriptId sf sort_index stack stackFrames startTime"
    " steadyBaseTimeNanoseconds sync_id systemTraceEvents systrace systrace_line systrace_text t"
    " tdur thread_name thread_sort_index tid timeDeltas timestamps track ts tts type url value"
    " weight"
    /* FXT's records */
    " backtrace build_id context_switch event flags frames fxt_id fxt_kernel_object fxt_mapping"
    " fxt_module fxt_provider fxt_provider_event fxt_userspace_object incoming_pid"
    " incoming_priority incoming_tid kernel_object koid legacy_context_switch length log mapping"
    " message module module_address outgoing_priority outgoing_state outgoing_tid pointer provider"
    " provider_event start userspace_object waker wakeup"
    /* ftrace's marks and scheduling */
    " cpu_frequency cpu_id cpu_idle ftrace_loss ftrace_start next_comm next_prio perfetto_clocks"
    " prev_comm prev_prio prev_state print prio sched_switch sched_wakeup sched_wakeup_new"
    " sched_waking state success target_cpu tracing_mark_write ";

void tk_redactor_init(tk_redactor *redactor, tk_budget budget)
{
    *redactor =
        (tk_redactor){.recent = TK_MAP_OF(outcome), .budget = budget, .error = budget.error};
    tk_stand_ins_init(&redactor->stand_ins, &redactor->budget);
}

void tk_redactor_add_pattern(tk_redactor *redactor, const char *regex)
{
    tk_secret_pattern pattern = {tk_regex_new(regex, true, redactor->error), strdup(regex), false};
    redactor->takes[TK_SECRET_TEXT] = true;
    if (pattern.regex && pattern.text && TK_PUSH(redactor->patterns, pattern))
        return;
    tk_fail_memory(redactor->error);
    tk_regex_free(pattern.regex);
    free(pattern.text);
}

static void add_secret(tk_redactor *redactor, size_t start, size_t end, tk_secret_kind kind)
{
    if (!TK_PUSH(redactor->found, (tk_secret){start, end, kind}))
        tk_fail_memory(redactor->error);
}

static void find_locations(tk_redactor *redactor, tk_str text)
{
    bool paths = redactor->takes[TK_SECRET_PATH];
    bool urls = redactor->takes[TK_SECRET_URL];
    for (tk_location found = {0}; tk_next_location(text, found.end, paths, urls, &found);)
        add_secret(redactor, found.start, found.end,
                   found.is_url && urls ? TK_SECRET_URL : TK_SECRET_PATH);
}

/* Those of an earlier redaction get new ones, or they could meet the same for another text. */
static void find_stand_ins(tk_redactor *redactor, tk_str text)
{
    const char *end = text.data + text.size;
    for (const char *at = text.data; (at = memchr(at, '<', (size_t)(end - at))); at++) {
        for (tk_secret_kind kind = 0; kind < TK_SECRET_KINDS; kind++) {
            if (!redactor->takes[kind] ||
                !tk_str_starts_with(tk_str_of(at, (size_t)(end - at)), openings[kind]))
                continue;
            const char *last = at + openings[kind].size;
            while (last < end && *last >= '0' && *last <= '9')
                last++;
            if (last < end && *last == '>')
                add_secret(redactor, (size_t)(at - text.data), (size_t)(last + 1 - text.data),
                           kind);
        }
    }
}

static bool is_format_word(tk_str text)
{
    for (const char *at = format_words; at[1]; at = strchr(at + 1, ' ')) {
        if (at[1] == text.data[0] && tk_str_equal(text, tk_str_of(at + 1, strcspn(at + 1, " "))))
            return true;
    }
    return false;
}

static bool is_number(tk_str text)
{
    if (!tk_str_starts_with(text, TK_STR("0x")))
        return tk_json_number_length(text.data, text.size) == text.size;
    for (size_t at = 2; at < text.size; at++) {
        if (!strchr("0123456789abcdefABCDEF", text.data[at]))
            return false;
    }
    return true;
}

static void add_match(void *redactor, size_t start, size_t end)
{
    add_secret(redactor, start, end, TK_SECRET_TEXT);
}

static void find_matches(tk_redactor *redactor, tk_str text)
{
    for (size_t index = 0; index < redactor->patterns.count; index++) {
        tk_secret_pattern *pattern = &redactor->patterns.items[index];
        size_t count = redactor->found.count;
        tk_regex_find(pattern->regex, text, add_match, redactor, redactor->error);
        pattern->has_matched |= redactor->found.count > count;
    }
}

static void find_secrets(tk_redactor *redactor, tk_str text)
{
    if (redactor->takes[TK_SECRET_PATH] || redactor->takes[TK_SECRET_URL])
        find_locations(redactor, text);
    if (redactor->patterns.count && !is_format_word(text))
        find_matches(redactor, text);
}

/* Chrome writes some strings as the bytes of their UTF-16. One with a secret goes whole. */
static void find_in_wide_text(tk_redactor *redactor, tk_str text)
{
    if (!memchr(text.data, 0, text.size))
        return;
    redactor->narrow.size = 0;
    for (size_t at = 0; at < text.size; at++) {
        if (text.data[at])
            tk_buffer_add_byte(&redactor->narrow, text.data[at]);
    }
    size_t first = redactor->found.count;
    if (redactor->narrow.failed)
        tk_fail_memory(redactor->error);
    else if (redactor->narrow.size && text.size - redactor->narrow.size > 1)
        find_secrets(redactor, tk_buffer_str(&redactor->narrow));
    if (redactor->found.count > first) {
        redactor->found.items[first].start = 0;
        redactor->found.items[first].end = text.size;
        redactor->found.count = first + 1;
    }
}

static int compare_secrets(const void *a, const void *b)
{
    const tk_secret *left = a;
    const tk_secret *right = b;
    if (left->start != right->start)
        return left->start < right->start ? -1 : 1;
    return (int)left->kind - (int)right->kind;
}

static bool continues_character(tk_str text, size_t at)
{
    return at < text.size && (text.data[at] & 0xc0) == 0x80;
}

static void add_stand_in(tk_redactor *redactor, tk_str secret, tk_secret_kind kind)
{
    uint64_t number;
    if (!tk_stand_in_number(&redactor->stand_ins, secret, &number))
        tk_fail_memory(redactor->error);
    tk_buffer_add_str(&redactor->result, openings[kind]);
    tk_buffer_printf(&redactor->result,
                     redactor->stand_ins.has_key ? "%016" PRIx64 ">" : "%" PRIu64 ">", number);
}

/* Secrets that overlap become one, and none splits a character. */
static void replace(tk_redactor *redactor, tk_str text, uint32_t *counts)
{
    tk_secret *next = redactor->found.items;
    const tk_secret *end = next + redactor->found.count;
    qsort(next, redactor->found.count, sizeof *next, compare_secrets);
    redactor->result.size = 0;
    size_t done = 0;
    while (next < end) {
        tk_secret secret = *next++;
        while (secret.start > done && continues_character(text, secret.start))
            secret.start--;
        for (;;) {
            while (continues_character(text, secret.end))
                secret.end++;
            if (next == end || next->start >= secret.end)
                break;
            secret.end = TK_MAX(secret.end, next->end);
            next++;
        }
        tk_buffer_add(&redactor->result, text.data + done, secret.start - done);
        add_stand_in(redactor, tk_str_of(text.data + secret.start, secret.end - secret.start),
                     secret.kind);
        counts[secret.kind]++;
        done = secret.end;
    }
    tk_buffer_add(&redactor->result, text.data + done, text.size - done);
    if (redactor->result.failed)
        tk_fail_memory(redactor->error);
}

static outcome search(tk_redactor *redactor, tk_str text)
{
    outcome result = {0};
    redactor->found.count = 0;
    find_secrets(redactor, text);
    find_in_wide_text(redactor, text);
    if (!redactor->stand_ins.has_key)
        find_stand_ins(redactor, text);
    if (redactor->found.count) {
        replace(redactor, text, result.counts);
        result.text = tk_buffer_str(&redactor->result);
    }
    return result;
}

/* Most texts come again and again. */
static outcome recall(tk_redactor *redactor, tk_str text)
{
    tk_map *recent = &redactor->recent;
    const outcome *known = tk_map_find(recent, text);
    if (known)
        return *known;
    if (tk_map_bytes(recent) > CACHE_BYTES)
        tk_map_free(recent);
    outcome result = search(redactor, text);
    outcome *kept = tk_map_get(recent, text, NULL);
    if (kept) {
        *kept = result;
        kept->text = result.text.size ? tk_arena_copy(&recent->arena, result.text) : result.text;
    }
    if (!kept || recent->arena.failed)
        tk_fail_memory(redactor->error);
    return result;
}

bool tk_redact_text(tk_redactor *redactor, tk_str *text)
{
    if (text->size == 0 || (redactor->spares_numbers && is_number(*text)))
        return false;
    outcome result = (text->size <= LONGEST_CACHED ? recall : search)(redactor, *text);
    if (result.text.size == 0)
        return false;
    for (tk_secret_kind kind = 0; kind < TK_SECRET_KINDS; kind++)
        redactor->replaced[kind] += result.counts[kind];
    *text = result.text;
    return true;
}

void tk_redactor_free(tk_redactor *redactor)
{
    for (size_t index = 0; index < redactor->patterns.count; index++) {
        tk_regex_free(redactor->patterns.items[index].regex);
        free(redactor->patterns.items[index].text);
    }
    free(redactor->patterns.items);
    free(redactor->found.items);
    tk_stand_ins_free(&redactor->stand_ins);
    tk_map_free(&redactor->recent);
    tk_buffer_free(&redactor->narrow);
    tk_buffer_free(&redactor->result);
}
