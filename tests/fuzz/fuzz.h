/* What the fuzz targets share. A target that finds a promise broken says which, and aborts. */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <tracekit/tracekit.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

typedef struct bytes {
    const void *data;
    size_t size;
} bytes;

void free_bytes(bytes owned);

_Noreturn void broken(const char *promise, const char *detail);

#define REQUIRE(condition, promise, detail)                                                        \
    do {                                                                                           \
        if (!(condition))                                                                          \
            broken(promise, detail);                                                               \
    } while (0)

/* The gravest notice that a reader gave. */
typedef struct complaint {
    tracekit_level level;
    char rule[64];
} complaint;

/* Options with small limits, which keep runs short. `worst` may be NULL. */
tracekit_options *fuzz_options(complaint *worst);

/* All that a source gives, in a form that compares. */
typedef struct digest {
    tracekit_status status;
    uint64_t count;
    uint64_t in_order; /* a hash of the events in their order, and of the members in any */
    uint64_t any_order;
    complaint worst;
    bool is_unsorted;
    bool has_unsettled_flows; /* see TK_IS_FLOW_USE */
    bool changes_in_json;     /* a value is one that JSON cannot spell */
    bool has_text;            /* these three are of "systemTraceEvents" */
    bool has_ended_text;
    bool has_several_texts;
} digest;

/* Reads a trace from memory, or in reads of `step` bytes if that is not 0. */
digest digest_of(bytes trace, size_t step, unsigned jobs);

/* Frees the source. On success the caller frees `*written`. */
tracekit_status write_bytes(tracekit_source *source, const tracekit_options *options,
                            bytes *written);

/* A trace that was read before, in another format. The caller frees it. */
bytes converted(bytes trace, tracekit_format format, bool keep_order);

/* Requires the same events however the bytes arrive, and returns their digest. */
digest read_every_way(bytes trace);

/* Requires that what tracekit wrote reads back with nothing to mend, and returns its digest. */
digest read_own_output(bytes trace);

/* The FXT as sections, under a right seal and an index that its own last bytes make up. */
bytes with_forged_index(bytes fxt);

bool contains(bytes trace, const char *text);

#endif
