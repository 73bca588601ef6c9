/* Saying what a report's figures leave out. */
#ifndef TK_REPORT_OMISSIONS_H
#define TK_REPORT_OMISSIONS_H

#include "model/omissions.h"
#include "model/source.h"
#include "report/json.h"

/* A list such as "2 spans without a valid length; at least 9 events that the producer lost". */
void tk_describe_omissions(tk_buffer *text, const tk_omissions *omissions);

json_t *tk_json_omissions(const tk_omissions *omissions);

/* Gives a notice for each kind, as not every format of a report has a place for them. */
tracekit_status tk_notify_omissions(const tk_omissions *omissions, const tk_source *source,
                                    tk_error *error);

#endif
