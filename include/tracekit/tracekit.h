/* All but what instruments a program: <tracekit/record.h> and <tracekit/sampler.h>. */
#ifndef TRACEKIT_TRACEKIT_H
#define TRACEKIT_TRACEKIT_H

#include "diff.h"
#include "event.h"
#include "filter.h"
#include "gpu.h"
#include "info.h"
#include "launch.h"
#include "layout.h"
#include "merge.h"
#include "notice.h"
#include "options.h"
#include "overview.h"
#include "probe.h"
#include "profile.h"
#include "redact.h"
#include "repair.h"
#include "report_file.h"
#include "source.h"
#include "spans.h"
#include "split.h"
#include "stats.h"
#include "status.h"
#include "tasks.h"
#include "text.h"
#include "validate.h"
#include "writer.h"

#endif
