/* The faults and oddities of a .ninja_log. */
#ifndef TK_FORMATS_NINJA_FAULTS_H
#define TK_FORMATS_NINJA_FAULTS_H

#include "model/fault.h"

#define TK_NINJA_FAULTS(X)                                                                         \
    X(BROKEN_LINE, "ninja-broken-line", LOST, ERROR,                                               \
      "a line is not a start, an end, a time, a path and a hash with tabs between them; it was "   \
      "skipped",                                                                                   \
      "copy the log as a file, which keeps its tabs, and run one Ninja at a time in a folder")     \
    X(RECOMPACTED, "ninja-recompacted", WARNING, WARNING,                                          \
      "the log was recompacted, so its builds cannot be told apart; their edges are shown as one " \
      "build, though they may not have run together",                                              \
      "build again, which adds a build that stands apart; for all edges, clean first")             \
    X(EARLIER_BUILDS, "ninja-earlier-builds", INFO, NOTE,                                          \
      "the log has several builds, and only the last was read; '--builds all' gives each",         \
      "give --builds all, or delete the log before a build")

#define TK_NINJA_ENUMERATOR(enumerator, ...) TK_FAULT_NINJA_##enumerator,

enum {
    TK_NINJA_FAULTS(TK_NINJA_ENUMERATOR) TK_NINJA_FAULT_COUNT
};

extern const tk_fault tk_ninja_faults[TK_NINJA_FAULT_COUNT];

#define TK_NINJA_FAULT(name) (&tk_ninja_faults[TK_FAULT_NINJA_##name])

#endif
