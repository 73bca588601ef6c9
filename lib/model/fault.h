/* The faults and oddities that readers meet. Their names are rule names, and cannot change. */
#ifndef TK_MODEL_FAULT_H
#define TK_MODEL_FAULT_H

#include <tracekit/notice.h>

/* X(enumerator, name, notice level, message) */
#define TK_EACH_FAULT(X)                                                                           \
    X(TRUNCATED, "truncated", MENDED, "the trace is cut short; every whole event was kept")        \
    X(COMPRESSION_DAMAGED, "compression-damaged", LOST,                                            \
      "the compressed data is damaged; what follows cannot be read, so fetch the file again")      \
    X(TRAILING_BYTES, "trailing-bytes", MENDED,                                                    \
      "bytes that are not compressed follow the compressed data; they were left out")              \
    X(INVALID_UTF8, "invalid-utf8", MENDED,                                                        \
      "a string is not valid UTF-8; each bad byte became U+FFFD")                                  \
    X(JSON_BYTE_ORDER_MARK, "json-byte-order-mark", DETAIL,                                        \
      "the file is UTF-16 or has a byte order mark, which viewers refuse")                         \
    X(JSON_LEADING_EMPTY, "json-leading-empty", DETAIL,                                            \
      "the array starts with {}, so viewers do not recognise the file")                            \
    X(JSON_SURROGATE_PAIR, "json-surrogate-pair", DETAIL,                                          \
      "a character is escaped as a surrogate pair, which Perfetto refuses")                        \
    X(JSON_LONE_SURROGATE, "json-lone-surrogate", MENDED,                                          \
      "a string holds half of a surrogate pair; it became U+FFFD")                                 \
    X(JSON_NULL_EVENT, "json-null-event", MENDED, "null stands among the events; it was left out") \
    X(JSON_STRAY_COMMA, "json-stray-comma", MENDED,                                                \
      "a comma has no value before it; it was left out")                                           \
    X(JSON_TRAILING_COMMA, "json-trailing-comma", MENDED,                                          \
      "a comma stands before a closing bracket; it was left out")                                  \
    X(JSON_MISSING_COMMA, "json-missing-comma", MENDED, "a comma is missing; it was added")        \
    X(JSON_CONCATENATED, "json-concatenated", MENDED,                                              \
      "another trace starts here, and was read as part of this one; 'tracekit merge' would keep "  \
      "their ids apart")                                                                           \
    X(JSON_BAD_ESCAPE, "json-bad-escape", MENDED,                                                  \
      "a backslash starts no escape, as in a Windows path; all in this string were kept as they "  \
      "are")                                                                                       \
    X(JSON_RAW_QUOTE, "json-raw-quote", MENDED,                                                    \
      "a quote inside a string is not escaped; it was kept as part of the string")                 \
    X(JSON_CONTROL_BYTE, "json-control-byte", MENDED,                                              \
      "a control character inside a string is not escaped; it was kept")                           \
    X(JSON_DECIMAL_COMMA, "json-decimal-comma", MENDED,                                            \
      "a number has a decimal comma, likely from the producer's locale (run it with "              \
      "LC_NUMERIC=C); it was read as a point")                                                     \
    X(JSON_NONFINITE, "json-nonfinite", MENDED,                                                    \
      "JSON has no NaN or infinity; the value was kept, and JSON output has it as a string")       \
    X(JSON_LOOSE_SYNTAX, "json-loose-syntax", MENDED,                                              \
      "this is JavaScript or Python rather than JSON (a comment, single quotes, a bare word or "   \
      "such a number); it was read as meant")                                                      \
    X(JSON_STRAY_TEXT, "json-stray-text", MENDED,                                                  \
      "text that is no event stands here; it was left out")                                        \
    X(JSON_BROKEN_EVENT, "json-broken-event", LOST,                                                \
      "this is broken beyond mending, and was skipped; correct it in the file to keep it")         \
    X(FXT_BIG_ENDIAN, "fxt-big-endian", DETAIL, "the file is big-endian, which viewers refuse")    \
    X(FXT_RESERVED_BITS, "fxt-reserved-bits", DETAIL, "a record sets reserved bits")               \
    X(FXT_UNKNOWN_RECORD, "fxt-unknown-record", DETAIL,                                            \
      "a record is of an unassigned type, which viewers skip")                                     \
    X(FXT_UNKNOWN_ARGUMENT, "fxt-unknown-argument", DETAIL,                                        \
      "an argument is of an unassigned type; it was kept as a blob")                               \
    X(FXT_LARGE_RECORD, "fxt-large-record", DETAIL,                                                \
      "a record has over 4095 words, so Perfetto and Tracy lose what follows it")                  \
    X(FXT_INVALID_UTF8, "fxt-invalid-utf8", DETAIL, "a string is not valid UTF-8")                 \
    X(FXT_ZERO_SIZE, "fxt-zero-size", MENDED,                                                      \
      "a header gives a size of 0, as zero padding does; it was skipped")                          \
    X(FXT_WRONG_SIZE, "fxt-wrong-size", MENDED,                                                    \
      "a record is too short for its inline strings, as ftfrs writes it; the strings' own "        \
      "lengths were used")                                                                         \
    X(FXT_BROKEN_RECORD, "fxt-broken-record", LOST,                                                \
      "a record's fields do not fit its size, and it was skipped; the file is damaged here")       \
    X(FXT_UNDEFINED_STRING, "fxt-undefined-string", MENDED,                                        \
      "a record uses a string that was never defined; a placeholder stands for it")                \
    X(FXT_UNDEFINED_THREAD, "fxt-undefined-thread", MENDED,                                        \
      "a record uses a thread that its provider never defined; it got an earlier provider's, or "  \
      "pid 0 and the index as its tid")                                                            \
    X(FXT_UNDEFINED_PROVIDER, "fxt-undefined-provider", MENDED,                                    \
      "a section names a provider that was never declared; it starts with empty tables")           \
    X(FXT_PROVIDER_NAME, "fxt-provider-name", MENDED,                                              \
      "a provider's name has its length in words, as ocaml-trace writes it; it was read whole")    \
    X(FXT_MISPLACED_BOOL, "fxt-misplaced-bool", MENDED,                                            \
      "a bool's value is in its name's length, as ocaml-trace writes it; it was read as true")     \
    X(FXT_TOO_MANY_ARGUMENTS, "fxt-too-many-arguments", MENDED,                                    \
      "an event has over 15 arguments, as ocaml-trace can write it; all were read, and the field " \
      "fxt_name has its true name, which viewers misread")                                         \
    X(FXT_SWAPPED_COUNTER, "fxt-swapped-counter", MENDED,                                          \
      "a counter's id and argument header are swapped, as ftr writes them; they were put back")    \
    X(FXT_EARLY_TICK_RATE, "fxt-early-tick-rate", MENDED,                                          \
      "a provider has no tick rate of its own, as ftfrs writes it; the one before it was used")    \
    X(FXT_ZERO_TICK_RATE, "fxt-zero-tick-rate", MENDED, "a tick rate of 0 was ignored")            \
    X(FXT_TIME_OVERFLOW, "fxt-time-overflow", MENDED,                                              \
      "a time is beyond 2^63 ns; it was read as a negative one, or the nearest that fits")         \
    X(FXT_UNKNOWN_VERSION, "fxt-unknown-version", WARNING,                                         \
      "a newer tracekit wrote this file; only its standard records were read, so upgrade to get "  \
      "the rest")                                                                                  \
    X(FXT_BROKEN_NOTE, "fxt-broken-note", LOST,                                                    \
      "one of tracekit's blobs is damaged; what it added to the standard records was skipped")

typedef enum tk_fault {
#define TK_FAULT_ENUMERATOR(enumerator, name, level, message) TK_FAULT_##enumerator,
    TK_EACH_FAULT(TK_FAULT_ENUMERATOR)
#undef TK_FAULT_ENUMERATOR
    /* Also the fault of a notice that no reader gave. */
    TK_FAULT_COUNT
} tk_fault;

typedef struct tk_fault_info {
    const char *name;
    tracekit_level level;
    const char *message;
} tk_fault_info;

extern const tk_fault_info tk_faults[TK_FAULT_COUNT];

#endif
