/* What the names and arguments of PyTorch's profiler mean. */
#ifndef TK_ANALYSIS_GPU_KINETO_H
#define TK_ANALYSIS_GPU_KINETO_H

#include "analysis/gpu/gpu.h"

#define TK_DEVICE_ARG "device"
#define TK_COLLECTIVE_ARG "Collective name"
#define TK_GROUP_ARG "Process Group Name"
#define TK_GROUP_RANKS_ARG "Process Group Ranks"

static inline bool tk_is_operator(tk_str category)
{
    return TK_STR_IS(category, "cpu_op") || TK_STR_IS(category, "Operator");
}

static inline bool tk_is_annotation(tk_str category)
{
    return TK_STR_IS(category, "user_annotation");
}

/* The N of "ProfilerStep#N". */
bool tk_step_number(tk_str name, int64_t *number);

tk_work_class tk_class_of_kernel(tk_str name);

/* What a kernel of communication is. */
typedef struct tk_collective_kind {
    uint64_t group; /* a hash */
    bool is_point_to_point;
    bool holds_all; /* see tk_arrival */
} tk_collective_kind;

tk_collective_kind tk_collective_kind_of(const tk_event *kernel);

#endif
