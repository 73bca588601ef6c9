#include "analysis/stats/counters.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/stats/group.h"
#include "base/printable.h"
#include "model/arg_text.h"
#include "report/figures.h"

/* Counters belong to processes, so a key of threads stands for that of their process. */
static void add_places(tk_counters *counters, const tk_keys *keys, const tk_thread_label *thread,
                       tk_folding *folding)
{
    static const struct {
        unsigned kinds;
        tk_key key;
        size_t part;
    } places[] = {
        {1U << TK_KEY_PROCESS | 1U << TK_KEY_THREAD, {.kind = TK_KEY_PROCESS}, TK_SERIES_PROCESS},
        {TK_THREAD_KEYS, {.kind = TK_KEY_PROCESS_NAME}, TK_SERIES_PROCESS},
        {1U << TK_KEY_FILE, {.kind = TK_KEY_FILE}, TK_SERIES_FILE},
        {TK_FILE_KEYS, {.kind = TK_KEY_FILE_NAME}, TK_SERIES_FILE},
        {1U << TK_KEY_RANK, {.kind = TK_KEY_RANK}, TK_SERIES_RANK}};
    for (size_t part = TK_SERIES_PROCESS; part < TK_SERIES_PARTS; part++) {
        size_t at = 0;
        while (at < TK_COUNT(places) &&
               (places[at].part != part || !(keys->kinds & places[at].kinds)))
            at++;
        tk_str value = at < TK_COUNT(places) ? tk_key_value(&places[at].key, &(tk_event){0}, thread,
                                                            folding, &counters->scratch)
                                             : TK_STR("");
        tk_add_key_part(&counters->key, value, part + 1 == TK_SERIES_PARTS);
    }
}

static void hold_until(tk_level *level, int64_t time)
{
    double held = time > level->since ? (double)tk_subtract_clamped(time, level->since) : 0;
    level->key.series->area += level->value * held;
    level->key.series->nanoseconds += held;
    level->since = time;
}

static bool set_level(tk_counters *counters, struct tk_level_key key, double value, int64_t time)
{
    tk_level *level = key.series->level;
    if (!level || level->key.process != key.process || level->key.name != key.name) {
        bool added;
        level = tk_map_get(&counters->levels, tk_str_of((const char *)&key, sizeof key), &added);
        if (!level)
            return false;
        if (added)
            *level = (tk_level){.key = key, .since = time};
        key.series->level = level;
    }
    hold_until(level, time);
    level->value = value;
    return true;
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
                     const tk_thread_label *thread, tk_folding *folding)
{
    uint64_t name = folding->is_active ? tk_hash_bytes(event->name.data, event->name.size, 0) : 0;
    const tk_arg *id = TK_FIELD(event, "id");
    tk_buffer *key = &counters->key;
    key->size = 0;
    tk_add_key_part(key, tk_fold(folding, event->name), false);
    tk_add_key_part(key, id ? tk_arg_text(id, &counters->scratch) : TK_STR(""), false);
    size_t shared = key->size;

    for (uint32_t at = 0; at < event->arg_count; at++) {
        double value;
        if (tk_arg_is_replaced(event, at) || !tk_arg_number(&event->args[at], &value) ||
            !isfinite(value))
            continue;
        key->size = shared;
        tk_add_key_part(key, event->args[at].key, false);
        if (keys->kinds & TK_PLACE_KEYS)
            add_places(counters, keys, thread, folding);
        else
            tk_buffer_add(key, "\0", 2); /* the same, for three empty parts */
        bool added;
        bool failed = key->failed || counters->scratch.failed;
        tk_series *series =
            failed ? NULL : tk_map_get(&counters->series, tk_buffer_str(key), &added);
        if (!series)
            return false;
        if (added)
            series->key = TK_LAST(counters->series.entries).key;
        add_sample(series, value, event->time);
        if (!set_level(counters, (struct tk_level_key){series, thread->process, name}, value,
                       event->time))
            return false;
    }
    return true;
}

void tk_counters_finish(tk_counters *counters, int64_t trace_end)
{
    for (size_t at = 0; at < counters->levels.entries.count; at++) {
        tk_level *level = counters->levels.entries.items[at].value;
        hold_until(level, trace_end);
        level->key.series->level = NULL;
    }
    tk_map_free(&counters->levels);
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
    add_part(text, " of rank ", part_of(series, TK_SERIES_RANK), "");
    add_part(text, " in ", part_of(series, TK_SERIES_FILE), "");
}

tracekit_string tracekit_counter_key(const tracekit_counter *counter,
                                     tracekit_counter_key_part part)
{
    tk_str value =
        counter && (unsigned)part < TK_SERIES_PARTS ? part_of(counter, part) : TK_STR("");
    return (tracekit_string){value.data, value.size};
}

double tracekit_counter_value(const tracekit_counter *counter, tracekit_counter_figure figure)
{
    if (!counter)
        return 0;
    double mean = counter->sum / (double)counter->samples;
    switch (figure) {
    case TRACEKIT_COUNTER_SAMPLES:
        return (double)counter->samples;
    case TRACEKIT_COUNTER_MIN:
        return counter->min;
    case TRACEKIT_COUNTER_MEAN:
        return mean;
    case TRACEKIT_COUNTER_TIME_MEAN:
        mean = counter->nanoseconds > 0 ? counter->area / counter->nanoseconds : mean;
        /* Rounding must not take the mean of a constant away from it. */
        return isfinite(mean) ? fmin(fmax(mean, counter->min), counter->max) : mean;
    case TRACEKIT_COUNTER_MAX:
        return counter->max;
    case TRACEKIT_COUNTER_LAST:
        return counter->last;
    }
    return 0;
}

int64_t tracekit_counter_max_time(const tracekit_counter *counter)
{
    return counter ? counter->max_time : 0;
}

void tk_counters_free(tk_counters *counters)
{
    tk_map_free(&counters->series);
    tk_map_free(&counters->levels);
    tk_buffer_free(&counters->key);
    tk_buffer_free(&counters->scratch);
}
