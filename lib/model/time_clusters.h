/*
 * Finds stray times: a few events far from all the others, as when a producer writes 0 for a time
 * that it does not know. It takes events in any order, and groups those within an hour of another.
 */
#ifndef TK_MODEL_TIME_CLUSTERS_H
#define TK_MODEL_TIME_CLUSTERS_H

#include "base/buffer.h"
#include "base/time_text.h"
#include "model/event.h"

enum {
    TK_MOST_CLUSTERS = 8, /* further events join the nearest */
    TK_CLUSTER_EXAMPLES = 8
};

typedef struct tk_time_cluster {
    int64_t first;
    int64_t last;
    uint64_t count;
    char names[TK_CLUSTER_EXAMPLES][40]; /* of its first events; cut, and terminated */
} tk_time_cluster;

/* All zeros has seen no event. It holds nothing that needs freeing. */
typedef struct tk_time_clusters {
    uint64_t recent_width; /* times from the recent one's first, that need no search; or 0 */
    size_t recent;
    size_t count;
    tk_time_cluster items[TK_MOST_CLUSTERS];
} tk_time_clusters;

int tk_time_clusters_search(tk_time_clusters *clusters, const tk_event *event);

/*
 * Takes a timed event. One that is kept as an example gives its number, which is its cluster's
 * times TK_CLUSTER_EXAMPLES plus its place there. The others give -1.
 */
TK_ALWAYS_INLINE int tk_time_clusters_add(tk_time_clusters *clusters, const tk_event *event)
{
    tk_time_cluster *recent = &clusters->items[clusters->recent];
    if (TK_UNLIKELY((uint64_t)event->time - (uint64_t)recent->first >= clusters->recent_width))
        return tk_time_clusters_search(clusters, event);
    recent->last = TK_MAX(recent->last, event->time);
    recent->count++;
    return -1;
}

typedef struct tk_strays {
    uint64_t count;
    uint64_t distances[TK_MOST_CLUSTERS]; /* of each cluster from the rest; 0 unless it is stray */
    int64_t first;                        /* the times of the rest */
    int64_t last;
} tk_strays;

tk_strays tk_find_strays(const tk_time_clusters *clusters);

/* "53 years", "2 days" or "5 hours". */
tk_time_text tk_distance_text(uint64_t nanoseconds);

/* A clause that counts and names the strays, and gives the times of the rest. Not yet printable. */
void tk_describe_strays(tk_buffer *text, const tk_time_clusters *clusters, const tk_strays *strays);

#endif
