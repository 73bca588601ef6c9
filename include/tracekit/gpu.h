/*
 * How busy the GPUs of PyTorch traces were, for each rank, device and step. tracekit-gpu(7) defines
 * the figures.
 *
 *     tracekit_gpu *gpu = tracekit_gpu_new();
 *     tracekit_gpu_add(gpu, tracekit_read_path("rank0.json", NULL));
 *     tracekit_gpu_add(gpu, tracekit_read_path("rank1.json", NULL));
 *     if (tracekit_gpu_write(gpu, NULL, tracekit_to_stream, stdout) != TRACEKIT_OK)
 *         puts(tracekit_gpu_message(gpu));
 *     tracekit_gpu_free(gpu);
 *
 * Every call accepts NULL, and the first error stays. One thread at a time may use a handle.
 */
#ifndef TRACEKIT_GPU_H
#define TRACEKIT_GPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "layout.h"
#include "source.h"
#include "status.h"
#include "writer.h"

typedef struct tracekit_gpu tracekit_gpu;
typedef struct tracekit_gpu_row tracekit_gpu_row;

/* Times are nanoseconds. */
typedef enum tracekit_gpu_figure {
    TRACEKIT_GPU_INPUT = 0, /* counted from 0, in the order of tracekit_gpu_add */
    TRACEKIT_GPU_RANK = 1,
    TRACEKIT_GPU_DEVICE = 2,
    TRACEKIT_GPU_STEP = 3,  /* the row for the whole trace has none */
    TRACEKIT_GPU_COUNT = 4, /* of kernels, copies and fills */
    TRACEKIT_GPU_START = 5,
    TRACEKIT_GPU_SPAN = 6, /* from the first start to the last end */
    TRACEKIT_GPU_IDLE = 7,
    TRACEKIT_GPU_COMPUTE = 8,
    TRACEKIT_GPU_COMMUNICATION = 9,
    TRACEKIT_GPU_OVERLAP = 10, /* of those two */
    TRACEKIT_GPU_MEMORY = 11,  /* copies and fills */
    TRACEKIT_GPU_WAIT = 12,    /* of a whole row: for other devices, in collectives */
    TRACEKIT_GPU_DELAY = 13    /* and what those waited for this one */
} tracekit_gpu_figure;

/* Returns NULL if there is no memory. */
TRACEKIT_API tracekit_gpu *tracekit_gpu_new(void);

/* Adds one trace, of one rank or merged, sorting it if need be, and frees the source. */
TRACEKIT_API tracekit_status tracekit_gpu_add(tracekit_gpu *gpu, tracekit_source *source);

/*
 * The rows for the whole trace come first, then each step's; those of one step go by rank. A row is
 * borrowed until the next trace is added. An index past the end gives NULL.
 */
TRACEKIT_API size_t tracekit_gpu_row_count(const tracekit_gpu *gpu);
TRACEKIT_API const tracekit_gpu_row *tracekit_gpu_row_at(tracekit_gpu *gpu, size_t index);

/* False, with `*value` 0, if the traces do not tell that figure. */
TRACEKIT_API bool tracekit_gpu_row_value(const tracekit_gpu_row *row, tracekit_gpu_figure figure,
                                         int64_t *value);

/* Writes the report as text, Markdown, JSON or CSV. Without rows it is TRACEKIT_ERROR_MISSING. */
TRACEKIT_API tracekit_status tracekit_gpu_write(tracekit_gpu *gpu, const tracekit_layout *layout,
                                                tracekit_write_callback write, void *context);

/* TRACEKIT_OK and "", or the first error. */
TRACEKIT_API tracekit_status tracekit_gpu_status(const tracekit_gpu *gpu);
TRACEKIT_API const char *tracekit_gpu_message(const tracekit_gpu *gpu);

TRACEKIT_API void tracekit_gpu_free(tracekit_gpu *gpu);

#endif
