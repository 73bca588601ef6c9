/* All of libtracekit but the recorder, which is <tracekit/record.h>. */
#ifndef TRACEKIT_TRACEKIT_H
#define TRACEKIT_TRACEKIT_H

#include "event.h"
#include "filter.h"
#include "layout.h"
#include "merge.h"
#include "notice.h"
#include "options.h"
#include "source.h"
#include "split.h"
#include "status.h"
#include "tasks.h"
#include "text.h"
#include "writer.h"

#endif
