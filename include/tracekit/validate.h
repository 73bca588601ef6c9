/*
 * Checking traces against the rules of tracekit-rules(7).
 *
 *     tracekit_validator *validator = tracekit_validator_new();
 *     tracekit_validate(validator, tracekit_read_path("run.json", NULL));
 *     if (!tracekit_validator_passed(validator))
 *         fputs(tracekit_validator_report(validator, TRACEKIT_FINDINGS_TEXT), stderr);
 *     tracekit_validator_free(validator);
 *
 * Every call accepts a NULL validator, which passes nothing. One thread at a time may use one.
 */
#ifndef TRACEKIT_VALIDATE_H
#define TRACEKIT_VALIDATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "source.h"
#include "status.h"

typedef struct tracekit_rule tracekit_rule;
typedef struct tracekit_validator tracekit_validator;
typedef struct tracekit_finding tracekit_finding;

typedef enum tracekit_severity {
    TRACEKIT_SEVERITY_IGNORED = 0,
    TRACEKIT_SEVERITY_NOTE = 1,    /* harmless */
    TRACEKIT_SEVERITY_WARNING = 2, /* legal, but a viewer will drop or misdraw something */
    TRACEKIT_SEVERITY_ERROR = 3    /* the file breaks its format, so a reader must guess or drop */
} tracekit_severity;

typedef enum tracekit_findings_format {
    TRACEKIT_FINDINGS_TEXT = 0,
    TRACEKIT_FINDINGS_JSON = 1,
    TRACEKIT_FINDINGS_SARIF = 2,
    TRACEKIT_FINDINGS_JUNIT = 3,
    TRACEKIT_FINDINGS_GITHUB = 4 /* workflow commands, which become annotations */
} tracekit_findings_format;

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

/* TRACEKIT_ERROR_USAGE, and no change, for an unknown rule and for lowering "unreadable". */
TRACEKIT_API tracekit_status tracekit_validator_set_severity(tracekit_validator *validator,
                                                             const char *rule,
                                                             tracekit_severity severity);

/* Makes a warning fail its input as an error does. Default: false. */
TRACEKIT_API void tracekit_validator_set_strict(tracekit_validator *validator, bool strict);

/* How many findings are kept for each rule and input; the rest only count. 0: all. Default: 5. */
TRACEKIT_API void tracekit_validator_set_max_findings(tracekit_validator *validator, size_t count);

/*
 * Reads and frees a source that has not been read from. TRACEKIT_OK says that it was read to its
 * end, not that it passed. Any other status is also a finding, of the rule "unreadable", and the
 * validator can go on to further inputs.
 */
TRACEKIT_API tracekit_status tracekit_validate(tracekit_validator *validator,
                                               tracekit_source *input);

/* Whether there was an input, and every input passed. */
TRACEKIT_API bool tracekit_validator_passed(const tracekit_validator *validator);

/* The faults of one rule, or of all for NULL, in all inputs, whether kept or only counted. */
TRACEKIT_API uint64_t tracekit_validator_count(const tracekit_validator *validator,
                                               const char *rule);

/* The report on all inputs, borrowed until the next one. After a failure, see the status below. */
TRACEKIT_API const char *tracekit_validator_report(tracekit_validator *validator,
                                                   tracekit_findings_format format);

/* TRACEKIT_OK, or the error that has left findings or a report incomplete. Nothing then passes. */
TRACEKIT_API tracekit_status tracekit_validator_status(const tracekit_validator *validator);

/* The findings that were kept, by input and place, or NULL past the end. */
TRACEKIT_API const tracekit_finding *tracekit_validator_finding(const tracekit_validator *validator,
                                                                size_t index);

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
