/* The state of the report while it reads one trace. */
#ifndef TK_ANALYSIS_GPU_READING_H
#define TK_ANALYSIS_GPU_READING_H

#include "analysis/gpu/kineto.h"
#include "analysis/gpu/project.h"
#include "timeline/launches.h"

typedef struct tk_profiler_step {
    const tk_process *process;
    int64_t start;
    int64_t end;
    int64_t number;
} tk_profiler_step;

/* What the report keeps of a piece of work, by the number that the launches give it. */
typedef struct tk_work {
    uint32_t name; /* its place among the report's names */
    tk_work_class class;
    tk_collective_kind collective;
} tk_work;

/*
 * The data of a process is its device, if it has work. The tag of a slice is the place of the name
 * of the operator that it lies in.
 */
typedef struct tk_gpu_reading {
    tk_gpu *gpu;
    tk_gpu_projection projection;
    tk_timeline timeline;
    tk_launches launches;
    tk_paged_array work;
    TK_ARRAY(tk_profiler_step) steps;
} tk_gpu_reading;

/* After the pass: adds all work to the report's tables. */
tracekit_status tk_gpu_add_work(tk_gpu_reading *reading);

#endif
