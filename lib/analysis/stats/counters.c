#include "analysis/stats/counters.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/stats/group.h"
#include "base/printable.h"
#include "model/arg_text.h"
#include "report/figures.h"

static void add_process(tk_buffer *key, const tk_keys *keys, const tk_thread_label *process)
{
    if (tk_keys_have(keys, TK_KEY_PROCESS) || tk_keys_have(keys, TK_KEY_THREAD))
        tk_add_label(key, process);
    else if (tk_keys_have(keys, TK_KEY_PROCESS_NAME) || tk_keys_have(keys, TK_KEY_THREAD_NAME))
        tk_add_label_name(key, process);
}

static void add_sample(tk_series *series, double value, int64_t time)
{
    if (series->samples == 0 || value > series->max) {
        series->max = value;
        series->max_time = time;
    }
    series->min = series->samples ? fmin(series->min, value) : value;
    series->sum += value;
    series->last = value;
    series->samples++;
}

bool tk_counters_add(tk_counters *counters, const tk_keys *keys, const tk_event *event,
                     const tk_thread_label *process)
{
    const tk_arg *id = TK_FIELD(event, "id");
    tk_buffer *key = &counters->key;
    key->size = 0;
    tk_add_key_part(key, event->name, false);
    tk_add_key_part(key, id ? tk_arg_text(id, &counters->scratch) : TK_STR(""), false);
    size_t shared = key->size;

    for (uint32_t at = 0; at < event->arg_count; at++) {
        double value;
        if (tk_arg_is_replaced(event, at) || !tk_arg_number(&event->args[at], &value) ||
            !isfinite(value))
            continue;
        key->size = shared;
        tk_add_key_part(key, event->args[at].key, false);
        add_process(key, keys, process);
        bool added;
        bool failed = key->failed || counters->scratch.failed;
        tk_series *series =
            failed ? NULL : tk_map_get(&counters->series, tk_buffer_str(key), &added);
        if (!series)
            return false;
        if (added)
            series->key = TK_LAST(counters->series.entries).key;
        add_sample(series, value, event->time);
    }
    return true;
}

static int compare_series(const void *a, const void *b)
{
    const tk_series *left = *(const tk_series *const *)a;
    const tk_series *right = *(const tk_series *const *)b;
    return tk_compare_keys(left->key, right->key, TK_SERIES_PARTS);
}

const tk_series **tk_counters_sorted(const tk_counters *counters)
{
    size_t count = counters->series.entries.count;
    const tk_series **sorted = calloc(count + 1, sizeof(tk_series *));
    if (!sorted)
        return NULL;
    for (size_t at = 0; at < count; at++)
        sorted[at] = counters->series.entries.items[at].value;
    qsort(sorted, count, sizeof(tk_series *), compare_series);
    return sorted;
}

static tk_str part_of(const tk_series *series, size_t part)
{
    return tk_key_part(series->key, TK_SERIES_PARTS, part);
}

static void add_part(tk_buffer *text, const char *before, tk_str part, const char *after)
{
    if (part.size) {
        tk_buffer_add_text(text, before);
        tk_add_printable(text, part);
        tk_buffer_add_text(text, after);
    }
}

void tk_add_series_label(tk_buffer *text, const tk_series *series)
{
    tk_str counter = part_of(series, TK_SERIES_COUNTER);
    tk_str name = part_of(series, TK_SERIES_NAME);
    tk_add_name(text, counter);
    add_part(text, "[", part_of(series, TK_SERIES_ID), "]");
    if (!tk_str_equal(name, counter) && !TK_STR_IS(name, "value"))
        add_part(text, " ", name, "");
    add_part(text, " in ", part_of(series, TK_SERIES_PROCESS), "");
}

void tk_counters_free(tk_counters *counters)
{
    tk_map_free(&counters->series);
    tk_buffer_free(&counters->key);
    tk_buffer_free(&counters->scratch);
}
