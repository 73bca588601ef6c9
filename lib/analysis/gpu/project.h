/* A stage that leaves only what GPU time needs, so that the sort after it has little to hold. */
#ifndef TK_ANALYSIS_GPU_PROJECT_H
#define TK_ANALYSIS_GPU_PROJECT_H

#include "analysis/gpu/gpu.h"
#include "model/wall_clock.h"

/* What the stage saw. It is final once the stage has ended. */
typedef struct tk_gpu_projection {
    int64_t end; /* of the trace */
    tk_wall_clock clock;
    tk_omissions omissions;
} tk_gpu_projection;

/* The projection is borrowed. */
tk_source *tk_gpu_project(tk_source *input, tk_gpu_projection *projection);

#endif
