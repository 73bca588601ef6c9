/* Under another time unit, the times in the member "samples" count in it as those of events do. */
#ifndef TK_FORMATS_JSON_SAMPLE_TIMES_H
#define TK_FORMATS_JSON_SAMPLE_TIMES_H

#include "model/batch.h"
#include "model/options.h"
#include "model/samples.h"

/* Rewrites the batch's pieces of that member in microseconds. `mover` starts as all zeros. */
tracekit_status tk_json_scale_samples(tk_sample_mover *mover, tk_batch *batch,
                                      const tk_options *options, tk_error *error);

#endif
