/*
 * Checking traces against the rules of tracekit-rules(7).
 *
 *     tracekit_validator *validator = tracekit_validator_new();
 *     tracekit_validator_add(validator, tracekit_read_path("run.json", NULL));
 *     if (!tracekit_validator_passed(validator))
 *         tracekit_validator_write(validator, NULL, tracekit_to_stream, stderr);
 *     tracekit_validator_free(validator);
 *
 * Every call accepts NULL, and the first error stays. One thread at a time may use a handle.
 */
#ifndef TRACEKIT_VALIDATE_H
#define TRACEKIT_VALIDATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "filter.h"
#include "layout.h"
#include "source.h"
#include "status.h"
#include "writer.h"

typedef struct tracekit_rule tracekit_rule;
typedef struct tracekit_validator tracekit_validator;
typedef struct tracekit_finding tracekit_finding;

typedef enum tracekit_severity {
    TRACEKIT_SEVERITY_IGNORED = 0,
    TRACEKIT_SEVERITY_NOTE = 1,    /* harmless */
    TRACEKIT_SEVERITY_WARNING = 2, /* legal, but a viewer will drop or misdraw something */
    TRACEKIT_SEVERITY_ERROR = 3    /* the file breaks its format, so a reader must guess or drop */
} tracekit_severity;

/* "ignored", "note", "warning" or "error". */
TRACEKIT_API const char *tracekit_severity_name(tracekit_severity severity);

/* Rules are static. Their names are stable and their indices are not. NULL if there is none. */
TRACEKIT_API const tracekit_rule *tracekit_rule_at(size_t index);
TRACEKIT_API const tracekit_rule *tracekit_rule_find(const char *name);

/* These give "" or TRACEKIT_SEVERITY_IGNORED for NULL. */
TRACEKIT_API const char *tracekit_rule_name(const tracekit_rule *rule);
TRACEKIT_API const char *tracekit_rule_cause(const tracekit_rule *rule);
TRACEKIT_API const char *tracekit_rule_cure(const tracekit_rule *rule);
TRACEKIT_API tracekit_severity tracekit_rule_severity(const tracekit_rule *rule);

/* NULL if there is no memory. Settings count for the inputs that follow them. */
TRACEKIT_API tracekit_validator *tracekit_validator_new(void);
TRACEKIT_API void tracekit_validator_free(tracekit_validator *validator);

/* It is an error to name an unknown rule, and to lower "unreadable". */
TRACEKIT_API void tracekit_validator_set_severity(tracekit_validator *validator, const char *rule,
                                                  tracekit_severity severity);

/* Makes a warning fail its input as an error does. Default: false. */
TRACEKIT_API void tracekit_validator_set_strict(tracekit_validator *validator, bool strict);

/* How many findings are kept for each rule and input; the rest only count. 0: all. Default: 5. */
TRACEKIT_API void tracekit_validator_set_max_findings(tracekit_validator *validator, size_t count);

/*
 * Makes only the findings at selected events count, and those about a whole file. The rules still
 * judge each input whole, which must then be a file or memory. The selection is copied.
 */
TRACEKIT_API void tracekit_validator_select(tracekit_validator *validator,
                                            const tracekit_selection *selection);

/*
 * Reads and frees a source that has not been read from. TRACEKIT_OK says that it was read to its
 * end, not that it passed. An error of the source is a finding of the rule "unreadable" and does
 * not stay, so the validator can go on to further inputs.
 */
TRACEKIT_API tracekit_status tracekit_validator_add(tracekit_validator *validator,
                                                    tracekit_source *input);

/* Whether there was an input and no error, and every input passed. */
TRACEKIT_API bool tracekit_validator_passed(const tracekit_validator *validator);

/* The faults of one rule, or of all for NULL, in all inputs, whether kept or only counted. */
TRACEKIT_API uint64_t tracekit_validator_count(const tracekit_validator *validator,
                                               const char *rule);

/* Writes the report on all inputs, as text, JSON, SARIF, JUnit or for GitHub. */
TRACEKIT_API tracekit_status tracekit_validator_write(tracekit_validator *validator,
                                                      const tracekit_layout *layout,
                                                      tracekit_write_callback write, void *context);

/* TRACEKIT_OK and "", or the first error. */
TRACEKIT_API tracekit_status tracekit_validator_status(const tracekit_validator *validator);
TRACEKIT_API const char *tracekit_validator_message(const tracekit_validator *validator);

/* The findings that were kept, by input and place, or NULL past the end. */
TRACEKIT_API const tracekit_finding *
tracekit_validator_finding_at(const tracekit_validator *validator, size_t index);

/*
 * A finding and its strings last as long as its validator. The strings are UTF-8 without control
 * characters. The event and the thread are described in a few words, or "" where there is none.
 */
TRACEKIT_API const tracekit_rule *tracekit_finding_rule(const tracekit_finding *finding);
TRACEKIT_API tracekit_severity tracekit_finding_severity(const tracekit_finding *finding);
TRACEKIT_API const char *tracekit_finding_message(const tracekit_finding *finding);
TRACEKIT_API const char *tracekit_finding_file(const tracekit_finding *finding);
TRACEKIT_API const char *tracekit_finding_event(const tracekit_finding *finding);
TRACEKIT_API const char *tracekit_finding_thread(const tracekit_finding *finding);

/* The place, as for a notice: UINT64_MAX and 0 where there is none. */
TRACEKIT_API uint64_t tracekit_finding_offset(const tracekit_finding *finding);
TRACEKIT_API uint64_t tracekit_finding_line(const tracekit_finding *finding);
TRACEKIT_API uint64_t tracekit_finding_column(const tracekit_finding *finding);

#endif
