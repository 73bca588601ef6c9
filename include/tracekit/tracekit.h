/* All of libtracekit but the recorder, which is <tracekit/record.h>. */
#ifndef TRACEKIT_TRACEKIT_H
#define TRACEKIT_TRACEKIT_H

#include <tracekit/event.h>
#include <tracekit/notice.h>
#include <tracekit/options.h>
#include <tracekit/source.h>
#include <tracekit/status.h>
#include <tracekit/writer.h>

#endif
