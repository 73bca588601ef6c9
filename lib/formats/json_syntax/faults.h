/* The faults of JSON text. */
#ifndef TK_FORMATS_JSON_SYNTAX_FAULTS_H
#define TK_FORMATS_JSON_SYNTAX_FAULTS_H

#include "model/fault.h"

#define TK_JSON_FAULTS(X)                                                                          \
    X(INVALID_UTF8, "invalid-utf8", MENDED, ERROR,                                                 \
      "a string is not valid UTF-8; each bad byte became U+FFFD",                                  \
      "write UTF-8, and cut long strings between characters", .inside_event = true)                \
    X(JSON_BYTE_ORDER_MARK, "json-byte-order-mark", DETAIL, WARNING,                               \
      "the file is UTF-16 or has a byte order mark, which viewers refuse",                         \
      "save the file as UTF-8 without a byte order mark",                                          \
      .fix = "wrote UTF-8 without a byte order mark")                                              \
    X(JSON_LEADING_EMPTY, "json-leading-empty", DETAIL, WARNING,                                   \
      "the array starts with {}, so viewers do not recognise the file",                            \
      "put the filler last, or wrap the array in an object",                                       \
      .fix = "dropped the {} at the start of the array")                                           \
    X(JSON_SURROGATE_PAIR, "json-surrogate-pair", DETAIL, WARNING,                                 \
      "a character is escaped as a surrogate pair, which Perfetto refuses",                        \
      "write the character as UTF-8; in Python, pass ensure_ascii=False", .inside_event = true,    \
      .fix = "wrote an escaped surrogate pair as UTF-8")                                           \
    X(JSON_LONE_SURROGATE, "json-lone-surrogate", MENDED, ERROR,                                   \
      "a string holds half of a surrogate pair; it became U+FFFD",                                 \
      "cut long strings between characters", .inside_event = true)                                 \
    X(JSON_NULL_EVENT, "json-null-event", MENDED, ERROR,                                           \
      "null stands among the events; it was left out", "leave absent events out")                  \
    X(JSON_STRAY_COMMA, "json-stray-comma", MENDED, ERROR,                                         \
      "a comma has no value before it; it was left out", "write a comma only between two values")  \
    X(JSON_TRAILING_COMMA, "json-trailing-comma", MENDED, ERROR,                                   \
      "a comma stands before a closing bracket; it was left out",                                  \
      "write the comma before each value but the first")                                           \
    X(JSON_MISSING_COMMA, "json-missing-comma", MENDED, ERROR, "a comma is missing; it was added", \
      "write a comma between values, under a lock if threads share the file")                      \
    X(JSON_MISSING_BRACKETS, "json-missing-brackets", MENDED, ERROR,                               \
      "commas separate the events, but the brackets around them are missing; they were read as "   \
      "an array",                                                                                  \
      "write [ before the first event")                                                            \
    X(JSON_NESTED_EVENTS, "json-nested-events", MENDED, ERROR,                                     \
      "\"traceEvents\" holds a whole trace, and not an array; that trace was read",                \
      "wrap the array of events only once")                                                        \
    X(JSON_CONCATENATED, "json-concatenated", MENDED, ERROR,                                       \
      "another trace starts here, and was read as part of this one; 'tracekit merge' would keep "  \
      "their ids apart",                                                                           \
      "write one file for each run, and join them with tracekit merge")                            \
    X(JSON_BAD_ESCAPE, "json-bad-escape", MENDED, ERROR,                                           \
      "a backslash starts no escape, as in a Windows path; all in this string were kept as they "  \
      "are",                                                                                       \
      "double each backslash in a string", .inside_event = true)                                   \
    X(JSON_RAW_QUOTE, "json-raw-quote", MENDED, ERROR,                                             \
      "a quote inside a string is not escaped; it was kept as part of the string, and so were "    \
      "any backslashes",                                                                           \
      "put a backslash before each quote in a string", .inside_event = true)                       \
    X(JSON_KEY_QUOTE, "json-key-quote", MENDED, ERROR,                                             \
      "a standard key lacks one of its quotes; it was added",                                      \
      "put a quote on both sides of the key", .inside_event = true)                                \
    X(JSON_CONTROL_BYTE, "json-control-byte", MENDED, ERROR,                                       \
      "a control character inside a string is not escaped; it was kept",                           \
      "escape the bytes below 0x20 in a string", .inside_event = true)                             \
    X(JSON_DECIMAL_COMMA, "json-decimal-comma", MENDED, ERROR,                                     \
      "a number has a decimal comma, likely from the producer's locale (run it with "              \
      "LC_NUMERIC=C); it was read as a point",                                                     \
      "format numbers in the C locale", .inside_event = true)                                      \
    X(JSON_NONFINITE, "json-nonfinite", MENDED, ERROR,                                             \
      "JSON has no NaN or infinity; the value was kept, and JSON output has it as a string",       \
      "write such a value as a string, or leave it out", .inside_event = true)                     \
    X(JSON_LONG_FRACTION, "json-long-fraction", DETAIL, WARNING,                                   \
      "a number has over 19 digits after its point, which Perfetto misreads",                      \
      "write such a number with an exponent", .inside_event = true,                                \
      .fix = "wrote a long fraction with fewer digits or an exponent")                             \
    X(JSON_TIME_RANGE, "json-time-range", WARNING, ERROR,                                          \
      "a time is beyond 2^63 ns, so the event has none; if times are in nanoseconds, give "        \
      "--time-unit ns",                                                                            \
      "write microseconds, or convert the file with --time-unit", .inside_event = true)            \
    X(JSON_LOOSE_SYNTAX, "json-loose-syntax", MENDED, ERROR,                                       \
      "this is JavaScript or Python rather than JSON (a comment, single quotes, a bare word or "   \
      "such a number); it was read as meant",                                                      \
      "write the trace with a JSON library")                                                       \
    X(JSON_STRAY_TEXT, "json-stray-text", MENDED, ERROR,                                           \
      "text that is not an event stands here; it was left out",                                    \
      "keep the program's other output out of the trace file")                                     \
    X(JSON_SYSTEM_LINES, "json-system-lines", INFO, NOTE,                                          \
      "\"systemTraceEvents\" holds lines other than atrace marks; they are kept, but not counted " \
      "as spans or counters",                                                                      \
      "open the trace in Perfetto to see them")                                                    \
    X(JSON_BROKEN_EVENT, "json-broken-event", LOST, ERROR,                                         \
      "this is broken beyond recovery, and was skipped; correct it in the file to keep it",        \
      "write each event whole, under a lock if threads share the file")

typedef enum tk_json_fault {
    TK_JSON_FAULTS(TK_FAULT_ENUMERATOR) TK_JSON_FAULT_COUNT
} tk_json_fault;

_Static_assert(TK_JSON_FAULT_COUNT <= 64, "a set of these faults is one word");

extern const tk_fault tk_json_faults[TK_JSON_FAULT_COUNT];

#define TK_JSON_FAULT(name) (&tk_json_faults[TK_FAULT_JSON_##name])

#endif
