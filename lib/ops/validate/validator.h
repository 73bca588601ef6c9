/* The validator, and the results that its reports are made from. */
#ifndef TK_OPS_VALIDATE_VALIDATOR_H
#define TK_OPS_VALIDATE_VALIDATOR_H

#include "base/arena.h"
#include "base/buffer.h"
#include "model/source.h"
#include "ops/filter/selection.h"
#include "ops/validate/findings.h"
#include "report/json.h"

/* Every string is printable UTF-8, and "" where there is nothing to say. */
struct tracekit_finding {
    tk_rule rule;
    tracekit_severity severity;
    tk_place place;
    const char *file;
    const char *message;
    const char *event; /* the next four in words */
    const char *phase;
    const char *name;
    int64_t time;
    bool has_time;
    const char *thread; /* the next three in words */
    const char *pid;
    const char *tid;
    const char *thread_name;
};

/* What one rule found in one input. */
typedef struct tk_total {
    tk_rule rule;
    tracekit_severity severity;
    bool fails;
    uint64_t count;
    uint64_t omitted;
} tk_total;

/* The result for one input. */
typedef struct tk_outcome {
    const char *file;
    const char *path; /* the same as it was given, which may be any bytes */
    bool is_file;     /* the path leads to the regular file that was read */
    bool passed;
    uint64_t events;
    uint64_t counts[TRACEKIT_SEVERITY_ERROR + 1];
    bool has_selection;
    uint64_t selected;                                /* of the events */
    uint64_t unselected[TRACEKIT_SEVERITY_ERROR + 1]; /* findings that do not count */
    const tk_total *totals; /* of the rules that were tripped, the gravest first */
    size_t total_count;
    const tracekit_finding *findings;
    size_t finding_count;
} tk_outcome;

struct tracekit_validator {
    tk_check_settings settings;
    tk_selection selection;
    bool has_selection;
    bool must_select; /* an event of some input */
    TK_ARRAY(tk_outcome) outcomes;
    tk_arena arena; /* holds all that the outcomes point to */
    tk_error error;
};

/* Applies the rules to a source and frees it. It ends by a call to tk_add_outcome. */
tracekit_status tk_inspect(tracekit_validator *validator, tk_source *input);

/* The threads that the findings point to must still be there. False if there is no memory. */
bool tk_add_outcome(tracekit_validator *validator, const tk_source *input, uint64_t events,
                    uint64_t selected, tk_findings *findings);

/* Whether the selection had to take an event of some input, and took none. */
bool tk_selected_nothing(const tracekit_validator *validator);

/* The reports. Each sets `out->failed` if there is no memory. */
void tk_validator_write_text(const tracekit_validator *validator, tk_buffer *out);
void tk_validator_write_github(const tracekit_validator *validator, tk_buffer *out);
void tk_validator_write_junit(const tracekit_validator *validator, tk_buffer *out);
void tk_validator_write_json(const tracekit_validator *validator, tk_page *page);
void tk_validator_write_sarif(const tracekit_validator *validator, tk_page *page);

/* What each rule found, as an array. */
json_t *tk_json_totals(const tk_outcome *outcome);

/* The message with the byte offset, event and thread, for reports with one text a finding. */
void tk_add_full_message(tk_buffer *out, const tracekit_finding *finding);

#endif
