/* stats --gpu. */
#ifndef CLI_REPORT_GPU_H
#define CLI_REPORT_GPU_H

#include <tracekit/layout.h>

/* Returns the exit status. */
int cli_report_gpu(int count, char **operands, const tracekit_layout *layout);

#endif
