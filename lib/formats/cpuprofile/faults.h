/* The faults of a .cpuprofile, beyond those of its JSON text. */
#ifndef TK_FORMATS_CPUPROFILE_FAULTS_H
#define TK_FORMATS_CPUPROFILE_FAULTS_H

#include "model/fault.h"

#define TK_CPUPROFILE_FAULTS(X)                                                                    \
    X(MISSING_NODE, "cpuprofile-missing-node", MENDED, ERROR,                                      \
      "a sample's stack has a node that the profile does not define; it is named (unknown)",       \
      "save the profile again, with all its nodes")                                                \
    X(SAMPLE_COUNT, "cpuprofile-sample-count", LOST, ERROR,                                        \
      "the samples and their times differ in number; the surplus was skipped, and the others may " \
      "have wrong times",                                                                          \
      "save the profile again, or restore the file from a copy")                                   \
    X(NO_TIMES, "cpuprofile-no-times", WARNING, WARNING,                                           \
      "the samples have no times; they were spread evenly from the profile's start to its end",    \
      "record with a newer V8, which writes \"timeDeltas\"")

#define TK_CPUPROFILE_ENUMERATOR(enumerator, ...) TK_FAULT_CPUPROFILE_##enumerator,

enum {
    TK_CPUPROFILE_FAULTS(TK_CPUPROFILE_ENUMERATOR) TK_CPUPROFILE_FAULT_COUNT
};

extern const tk_fault tk_cpuprofile_faults[TK_CPUPROFILE_FAULT_COUNT];

#define TK_CPUPROFILE_FAULT(name) (&tk_cpuprofile_faults[TK_FAULT_CPUPROFILE_##name])

#endif
