#include "analysis/stats/group.h"

#include <math.h>

#include "report/figures.h"

tk_str tk_key_part(tk_str key, size_t count, size_t index)
{
    const char *at = key.data;
    for (size_t part = 0; part + 1 < count; part++) {
        size_t size = (size_t)tk_take_varint(&at);
        if (part == index)
            return tk_str_of(at, size);
        at += size;
    }
    return tk_str_of(at, key.size - (size_t)(at - key.data));
}

int tk_compare_keys(tk_str a, tk_str b, size_t count)
{
    int order = 0;
    for (size_t part = 0; part < count && order == 0; part++)
        order = tk_str_compare(tk_key_part(a, count, part), tk_key_part(b, count, part));
    return order;
}

static bool add_group(tk_group *sum, const tk_group *part)
{
    if (part->lengths.count == 0)
        return true;
    bool is_first = sum->lengths.count == 0;
    if (is_first || part->max > sum->max ||
        (part->max == sum->max && part->max_start < sum->max_start)) {
        sum->max = part->max;
        sum->max_start = part->max_start;
        sum->max_thread = part->max_thread;
    }
    sum->min = is_first ? part->min : TK_MIN(sum->min, part->min);
    sum->total = tk_add_clamped(sum->total, part->total);
    sum->self = tk_add_clamped(sum->self, part->self);
    sum->sum = tk_add_clamped(sum->sum, part->sum);
    sum->cpu = tk_add_clamped(sum->cpu, part->cpu);
    sum->cpu_count += part->cpu_count;
    sum->unfinished += part->unfinished;
    sum->async_count += part->async_count;
    return tk_histogram_add_all(&sum->lengths, &part->lengths);
}

bool tk_join_group(tk_group *group, tk_arena *arena)
{
    if (!group->async || group->lengths.count == 0) {
        group->whole = group->async;
        return true;
    }
    bool is_new = !group->whole || group->whole == group->async;
    tk_group *whole = group->whole = is_new ? tk_arena_take(arena, sizeof *whole) : group->whole;
    if (!whole)
        return false;
    if (!is_new)
        tk_histogram_free(&whole->lengths);
    *whole = (tk_group){group->key, group->key_count, .index = group->index, .in_table = group};
    return add_group(whole, group) && add_group(whole, group->async);
}

void tk_group_free(tk_group *group)
{
    tk_histogram_free(&group->lengths);
    tk_concurrency_free(&group->concurrency);
    if (group->async)
        tk_histogram_free(&group->async->lengths);
    if (group->whole)
        tk_histogram_free(&group->whole->lengths);
}

const char *tracekit_metric_name(tracekit_metric metric)
{
    static const char *const names[TK_METRIC_COUNT] = {
        "total", "self", "count", "mean", "p50", "p99", "max", "min", "cpu", "wall", "peak"};
    return (unsigned)metric < TK_METRIC_COUNT ? names[metric] : NULL;
}

tracekit_string tracekit_group_key(const tracekit_group *group, size_t index)
{
    tk_str value = group && index < group->key_count ? tk_group_value(group, index) : TK_STR("");
    return (tracekit_string){value.data, value.size};
}

int64_t tracekit_group_percentile(const tracekit_group *group, double percent)
{
    if (!group || isnan(percent))
        return 0;
    double rank = ceil(percent * (double)group->lengths.count / 100);
    if (rank <= 1)
        return group->min;
    if (rank >= (double)group->lengths.count)
        return group->max;
    int64_t value = (int64_t)tk_histogram_value(&group->lengths, (uint64_t)rank);
    return TK_MIN(TK_MAX(value, group->min), group->max);
}

static tk_span_kind kind_of(const tk_group *group)
{
    return group == group->in_table          ? TK_THREAD_SPANS
           : group == group->in_table->async ? TK_ASYNC_SPANS
                                             : TK_ALL_SPANS;
}

/* A total that has stopped at the end of the range must not make it too short. */
static int64_t wall_time(const tk_group *group)
{
    int64_t surplus = tk_concurrency_surplus(&group->in_table->concurrency, kind_of(group));
    return TK_MAX(group->total - surplus, TK_MIN(group->max, group->total));
}

double tk_mean_concurrency(const tk_group *group)
{
    int64_t wall = wall_time(group);
    return wall ? (double)group->total / (double)wall : 1;
}

uint64_t tracekit_group_cpu_count(const tracekit_group *group)
{
    return group ? group->cpu_count : 0;
}

int64_t tracekit_group_metric(const tracekit_group *group, tracekit_metric metric)
{
    if (!group)
        return 0;
    uint64_t count = group->lengths.count;
    switch (metric) {
    case TRACEKIT_METRIC_TOTAL:
        return group->total;
    case TRACEKIT_METRIC_SELF:
        return group->self;
    case TRACEKIT_METRIC_COUNT:
        return (int64_t)count;
    case TRACEKIT_METRIC_MEAN:
        return (int64_t)(((uint64_t)group->sum + count / 2) / count);
    case TRACEKIT_METRIC_P50:
        return tracekit_group_percentile(group, 50);
    case TRACEKIT_METRIC_P99:
        return tracekit_group_percentile(group, 99);
    case TRACEKIT_METRIC_MAX:
        return group->max;
    case TRACEKIT_METRIC_MIN:
        return group->min;
    case TRACEKIT_METRIC_CPU:
        return group->cpu;
    case TRACEKIT_METRIC_WALL:
        return wall_time(group);
    case TRACEKIT_METRIC_PEAK:
        return (int64_t)tk_concurrency_peak(&group->in_table->concurrency, kind_of(group));
    }
    return 0;
}

void tk_add_metric(tk_buffer *text, tracekit_metric metric, int64_t value)
{
    if (!tk_metric_is_time(metric))
        tk_add_count(text, (uint64_t)value);
    else
        tk_add_length(text, value);
}
