/*
 * The GPU report, as its parts share it. read.c makes one pass over a trace, and work.c then adds
 * each piece of work to the tables. collectives.c compares the devices once all traces are read.
 */
#ifndef TK_ANALYSIS_GPU_GPU_H
#define TK_ANALYSIS_GPU_GPU_H

#include <tracekit/gpu.h>

#include "base/map.h"
#include "model/omissions.h"
#include "model/paged_array.h"
#include "model/rank.h"
#include "model/source.h"
#include "report/page.h"

/* The steps of what has no number. */
#define TK_WHOLE_TRACE INT64_C(-1)
#define TK_NOT_LAUNCHED INT64_C(-2)

typedef struct tk_gpu_input {
    const char *file;
    bool cut;
    bool damaged;
    tk_omissions omissions;
    bool has_work;
} tk_gpu_input;

typedef struct tk_gpu_device {
    uint32_t index;
    uint32_t input;
    tk_rank rank;
    int64_t number;
    bool has_number;
    int64_t base; /* which makes its times those of a clock */

    /* These come from tk_pair_collectives. */
    uint64_t collectives;
    uint64_t times_last;
    int64_t wait;
    int64_t delay;
    const struct tk_gpu_device *waits_for; /* longest */
    int64_t longest_wait;
} tk_gpu_device;

/* The time that spans cover, which come in the order of their starts. */
typedef struct tk_coverage {
    int64_t length;
    int64_t end;
} tk_coverage;

typedef enum tk_work_class {
    TK_COMPUTE,
    TK_COMMUNICATION,
    TK_MEMORY,
    TK_WORK_CLASSES
} tk_work_class;

typedef struct tracekit_gpu_row {
    const tk_gpu_device *device;
    int64_t step;
    uint64_t count;
    int64_t start;
    tk_coverage busy;
    tk_coverage kernels; /* compute and communication */
    tk_coverage classes[TK_WORK_CLASSES];
} tk_gpu_row;

/* The work of one name that one operator launched, or all of that operator's. */
typedef struct tk_gpu_total {
    tk_str launcher; /* empty if there is none */
    tk_str name;     /* for an operator, that of the work with the largest total */
    tk_work_class class;
    uint64_t count;
    int64_t total;
    int64_t largest;
} tk_gpu_total;

typedef TK_ARRAY(tk_gpu_total *) tk_gpu_totals;

/* One device's part in a collective. */
typedef struct tk_arrival {
    uint64_t series; /* a hash of its process group, kernel and step */
    uint64_t place;  /* in the series, on that device */
    int64_t start;
    int64_t length;
    uint32_t device;
    bool holds_all; /* it cannot end on any device before all have started it */
} tk_arrival;

typedef struct tk_collectives {
    tk_paged_array arrivals;
    uint64_t arrival_count;
    tk_word_map series;
    tk_word_map places; /* how many each device has of each series */

    uint64_t count;
    uint64_t unpaired; /* arrivals */
    bool goes_by_length;
} tk_collectives;

typedef struct tracekit_gpu {
    tk_error error;
    tk_options options; /* of the first input */
    tk_budget budget;
    tk_arena arena;
    TK_ARRAY(tk_gpu_input) inputs;
    tk_omissions omissions;
    uint64_t without_launch;
    uint64_t unfinished;

    TK_ARRAY(tk_gpu_device *) devices;
    TK_ARRAY(tk_gpu_row *) rows;
    tk_map names; /* of operators and work; the first is empty */
    tk_gpu_totals operators;
    tk_gpu_totals kernels;
    tk_word_map totals; /* both, by their names' places */
    tk_collectives collectives;

    bool is_concluded;                 /* the lists are in order, and the waits known */
    TK_ARRAY(tk_gpu_device *) waiters; /* the one that delays others most comes first */
} tk_gpu;

/* Reads one trace into the tables, and frees the source. */
tracekit_status tk_gpu_read(tk_gpu *gpu, tk_source *source);

/* All is borrowed. */
void tk_collectives_init(tk_collectives *collectives, const tk_options *options, tk_budget *budget);
void tk_collectives_free(tk_collectives *collectives);

/* Sets the arrival's place. False if there is no memory. */
bool tk_add_arrival(tk_collectives *collectives, tk_arrival arrival);

/* Works out the waits of all devices anew. */
tracekit_status tk_pair_collectives(tk_gpu *gpu);

/* These take a report that is concluded. */
void tk_gpu_write_tables(const tk_gpu *gpu, tk_page *page);
void tk_gpu_write_json(const tk_gpu *gpu, tk_page *page);
void tk_gpu_write_csv(const tk_gpu *gpu, tk_page *page);

/* The device that the others wait for most, or NULL. */
static inline const tk_gpu_device *tk_late_device(const tk_gpu *gpu)
{
    return gpu->waiters.count && gpu->waiters.items[0]->delay ? gpu->waiters.items[0] : NULL;
}

static inline tk_str tk_device_file(const tk_gpu *gpu, const tk_gpu_device *device)
{
    return tk_str_from(gpu->inputs.items[device->input].file);
}

#endif
