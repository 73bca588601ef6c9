#include "model/time_clusters.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/utf8.h"

#define HOUR UINT64_C(3600000000000)

enum {
    LEAST_DISTANCE = 1000, /* of a stray, in lengths of the rest */
    MOST_NAMED = 4
};

static uint64_t gap_between(int64_t first, int64_t last, int64_t other_first, int64_t other_last)
{
    if (other_first > last)
        return (uint64_t)other_first - (uint64_t)last;
    return first > other_last ? (uint64_t)first - (uint64_t)other_last : 0;
}

int tk_time_clusters_search(tk_time_clusters *clusters, const tk_event *event)
{
    uint64_t nearest = UINT64_MAX;
    for (size_t at = 0; at < clusters->count; at++) {
        const tk_time_cluster *cluster = &clusters->items[at];
        uint64_t gap = gap_between(cluster->first, cluster->last, event->time, event->time);
        if (gap < nearest) {
            nearest = gap;
            clusters->recent = at;
        }
    }
    if (nearest >= HOUR && clusters->count < TK_MOST_CLUSTERS) {
        clusters->recent = clusters->count++;
        clusters->items[clusters->recent] =
            (tk_time_cluster){.first = event->time, .last = event->time};
    }
    tk_time_cluster *cluster = &clusters->items[clusters->recent];
    cluster->first = TK_MIN(cluster->first, event->time);
    cluster->last = TK_MAX(cluster->last, event->time);
    uint64_t place = cluster->count++;
    clusters->recent_width = 0;
    if (place >= TK_CLUSTER_EXAMPLES) {
        clusters->recent_width =
            (uint64_t)tk_add_clamped(cluster->last, HOUR) - (uint64_t)cluster->first;
        return -1;
    }
    tk_str name = tk_utf8_prefix(event->name, sizeof cluster->names[0] - 1);
    tk_put_bytes(cluster->names[place], name.data, name.size);
    return (int)(clusters->recent * TK_CLUSTER_EXAMPLES + place);
}

tk_strays tk_find_strays(const tk_time_clusters *clusters)
{
    const tk_time_cluster *items = clusters->items;
    size_t largest = 0;
    for (size_t at = 0; at < clusters->count; at++)
        largest = items[at].count > items[largest].count ? at : largest;
    tk_strays strays = {.first = items[largest].first, .last = items[largest].last};
    uint64_t rest = 0;
    /* Each cluster that joins the rest makes it longer, so that another may join in turn. */
    for (size_t round = 0; round < clusters->count; round++) {
        strays.count = rest = 0;
        for (size_t at = 0; at < clusters->count; at++) {
            uint64_t gap = gap_between(strays.first, strays.last, items[at].first, items[at].last);
            bool is_stray = gap >= HOUR &&
                            gap / LEAST_DISTANCE >= (uint64_t)strays.last - (uint64_t)strays.first;
            strays.distances[at] = is_stray ? gap : 0;
            *(is_stray ? &strays.count : &rest) += items[at].count;
            if (!is_stray) {
                strays.first = TK_MIN(strays.first, items[at].first);
                strays.last = TK_MAX(strays.last, items[at].last);
            }
        }
    }
    return strays.count * 2 <= rest ? strays : (tk_strays){0};
}

tk_time_text tk_distance_text(uint64_t nanoseconds)
{
    uint64_t hours = nanoseconds / HOUR;
    uint64_t years = hours / 8766;
    uint64_t count = years ? years : hours >= 24 ? hours / 24 : hours;
    tk_time_text distance;
    (void)snprintf(distance.text, sizeof distance.text, "%" PRIu64 " %s%s", count,
                   years         ? "year"
                   : hours >= 24 ? "day"
                                 : "hour",
                   count == 1 ? "" : "s");
    return distance;
}

void tk_describe_strays(tk_buffer *text, const tk_time_clusters *clusters, const tk_strays *strays)
{
    tk_buffer_printf(text, "%" PRIu64 " event%s", strays->count, strays->count == 1 ? "" : "s");
    uint64_t nearest = UINT64_MAX;
    uint64_t named = 0;
    for (size_t at = 0; at < clusters->count; at++) {
        const tk_time_cluster *cluster = &clusters->items[at];
        if (!strays->distances[at])
            continue;
        nearest = TK_MIN(nearest, strays->distances[at]);
        for (size_t place = 0; place < cluster->count && named < MOST_NAMED; place++)
            tk_buffer_printf(text, "%s\"%s\"", named++ ? ", " : " (", cluster->names[place]);
    }
    tk_buffer_printf(text, "%s) %s ", named < strays->count ? ", ..." : "",
                     strays->count == 1 ? "lies" : "lie");
    tk_buffer_add_text(text, tk_distance_text(nearest).text);
    tk_buffer_printf(text, " from the rest, which lie from %s to %s",
                     tk_duration_text(strays->first).text, tk_duration_text(strays->last).text);
}
