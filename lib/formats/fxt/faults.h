/* The faults of FXT files. */
#ifndef TK_FORMATS_FXT_FAULTS_H
#define TK_FORMATS_FXT_FAULTS_H

#include "model/fault.h"

#define TK_FXT_FAULTS(X)                                                                           \
    X(FXT_BIG_ENDIAN, "fxt-big-endian", DETAIL, WARNING,                                           \
      "the file is big-endian, which viewers refuse", "write little-endian words",                 \
      .fix = "converted big-endian words")                                                         \
    X(FXT_RESERVED_BITS, "fxt-reserved-bits", DETAIL, WARNING, "a record sets reserved bits",      \
      "write 0 there, since a later revision may give them a meaning",                             \
      .fix = "cleared reserved bits")                                                              \
    X(FXT_UNKNOWN_RECORD, "fxt-unknown-record", DETAIL, NOTE,                                      \
      "a record is of an unassigned type, which viewers skip",                                     \
      "put private data in blob records of type 1")                                                \
    X(FXT_UNKNOWN_ARGUMENT, "fxt-unknown-argument", DETAIL, NOTE,                                  \
      "an argument is of an unassigned type; it was kept as a blob",                               \
      "write a standard type, such as a string", .inside_event = true)                             \
    X(FXT_LARGE_RECORD, "fxt-large-record", DETAIL, WARNING,                                       \
      "a record has over 4095 words, so Perfetto and Tracy lose what follows it",                  \
      "split the payload among blob records",                                                      \
      .fix = "rewrote a record that was too large for viewers")                                    \
    X(FXT_INVALID_UTF8, "fxt-invalid-utf8", DETAIL, ERROR, "a string is not valid UTF-8",          \
      "write UTF-8, and cut long strings between characters; repair puts U+FFFD for each bad "     \
      "byte",                                                                                      \
      .inside_event = true, .fix = "replaced invalid UTF-8 by U+FFFD", .is_left_in_event = true)   \
    X(FXT_ZERO_SIZE, "fxt-zero-size", LOST, ERROR,                                                 \
      "zeros stand in place of records, as after a crash or a full disk; reading went on at the "  \
      "next valid record",                                                                         \
      "write only the used part of a buffer, or restore the file from a copy")                     \
    X(FXT_WRONG_SIZE, "fxt-wrong-size", MENDED, ERROR,                                             \
      "a record is too short for its inline strings, as ftfrs writes it; the strings' own "        \
      "lengths were used",                                                                         \
      "count every word of an inline string in both sizes", .inside_event = true)                  \
    X(FXT_BROKEN_RECORD, "fxt-broken-record", LOST, ERROR,                                         \
      "a record is broken, or bytes are missing or repeated here; reading went on at the next "    \
      "valid record",                                                                              \
      "restore the file from a copy, or check the sizes that the producer writes (at most 4095 "   \
      "words)")                                                                                    \
    X(FXT_LOST_DEFINITION, "fxt-lost-definition", LOST, ERROR,                                     \
      "an event's strings, thread or shape may have been in a damaged part of the file; it was "   \
      "skipped",                                                                                   \
      "restore the file from a copy")                                                              \
    X(FXT_LOST_TICK_RATE, "fxt-lost-tick-rate", LOST, ERROR,                                       \
      "the tick rate may have been in a damaged part of the file; ticks were read as "             \
      "nanoseconds, so "                                                                           \
      "times may be scaled wrongly",                                                               \
      "restore the file from a copy")                                                              \
    X(FXT_BROKEN_SEAL, "fxt-broken-seal", LOST, ERROR,                                             \
      "the file does not match its seal, so it has changed since tracekit wrote it; any event "    \
      "before this may be wrong",                                                                  \
      "restore the file from a copy, or convert it again from its source")                         \
    X(FXT_UNDEFINED_STRING, "fxt-undefined-string", MENDED, ERROR,                                 \
      "a record uses a string that was never defined; a placeholder stands for it",                \
      "write a string record before its first use, and again after each provider info",            \
      .inside_event = true)                                                                        \
    X(FXT_UNDEFINED_THREAD, "fxt-undefined-thread", MENDED, ERROR,                                 \
      "a record uses a thread that its provider never defined; it got an earlier provider's, or "  \
      "pid 0 and the index as its tid",                                                            \
      "write a thread record before its first use, and again after each provider info",            \
      .inside_event = true)                                                                        \
    X(FXT_UNDEFINED_PROVIDER, "fxt-undefined-provider", MENDED, ERROR,                             \
      "a section names a provider that was never declared; it starts with empty tables",           \
      "write provider info before the provider's first section")                                   \
    X(FXT_PROVIDER_NAME, "fxt-provider-name", MENDED, ERROR,                                       \
      "a provider's name has its length in words, as ocaml-trace writes it; it was read whole",    \
      "give the length in bytes")                                                                  \
    X(FXT_MISPLACED_BOOL, "fxt-misplaced-bool", MENDED, ERROR,                                     \
      "a bool's value is in its name's length, as ocaml-trace writes it; it was read as true",     \
      "put the value in bit 32 of the argument's header", .inside_event = true)                    \
    X(FXT_TOO_MANY_ARGUMENTS, "fxt-too-many-arguments", MENDED, ERROR,                             \
      "an event has over 15 arguments, as ocaml-trace can write it; all were read, and the field " \
      "fxt_name has its true name, which viewers misread",                                         \
      "write at most 15 arguments; repair gives the event its true name", .inside_event = true,    \
      .fix = "gave an event with over 15 arguments its true name", .is_left_in_event = true)       \
    X(FXT_SWAPPED_COUNTER, "fxt-swapped-counter", MENDED, ERROR,                                   \
      "a counter's id and argument header are swapped, as ftr writes them; they were put back",    \
      "write the counter's id after its arguments", .inside_event = true)                          \
    X(FXT_EARLY_TICK_RATE, "fxt-early-tick-rate", MENDED, WARNING,                                 \
      "a provider has no tick rate of its own, as ftfrs writes it; the one before it was used",    \
      "write the initialization record after provider info")                                       \
    X(FXT_ZERO_TICK_RATE, "fxt-zero-tick-rate", MENDED, ERROR, "a tick rate of 0 was ignored",     \
      "measure the rate before writing it")                                                        \
    X(FXT_TIME_OVERFLOW, "fxt-time-overflow", MENDED, ERROR,                                       \
      "a time is beyond 2^63 ns; it was read as a negative one, or the nearest that fits",         \
      "check the tick rate, and write no negative tick count", .inside_event = true)               \
    X(FXT_UNKNOWN_VERSION, "fxt-unknown-version", WARNING, NOTE,                                   \
      "a newer tracekit wrote this file; only its standard records were read, so upgrade to get "  \
      "the rest",                                                                                  \
      "upgrade tracekit", .leaves_out = true)                                                      \
    X(FXT_BROKEN_NOTE, "fxt-broken-note", LOST, ERROR,                                             \
      "one of tracekit's blobs is damaged; what it added to the standard records was skipped",     \
      "copy the file again, or convert it again from its source")

typedef enum tk_fxt_fault {
    TK_FXT_FAULTS(TK_FAULT_ENUMERATOR) TK_FXT_FAULT_COUNT
} tk_fxt_fault;

_Static_assert(TK_FXT_FAULT_COUNT <= 64, "a set of these faults is one word");

extern const tk_fault tk_fxt_faults[TK_FXT_FAULT_COUNT];

#define TK_FXT_FAULT(name) (&tk_fxt_faults[TK_FAULT_FXT_##name])

#endif
