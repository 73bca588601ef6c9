/*
 * Reports as JSON, through jansson.
 *
 * Each call takes over the values that it is given. NULL stands for a failed allocation and spreads
 * to the enclosing value, as in json_pack, so only tk_write_json has to check.
 */
#ifndef TK_REPORT_JSON_H
#define TK_REPORT_JSON_H

#include <jansson.h>

#include "base/time_text.h"
#include "model/event.h"
#include "report/page.h"

/* An invalid byte becomes U+FFFD. */
json_t *tk_json_text(tk_str text);
json_t *tk_json_id(tk_id id);

/* These give null for a value that is absent, or not finite. */
json_t *tk_json_int_if(bool present, int64_t value);
json_t *tk_json_real(double value);

/* Arguments for "ss sI" in json_pack: KEY as text, which no parser rounds, and KEY_ns. */
#define TK_JSON_TIME(key, time) key, tk_duration_text(time).text, key "_ns", (json_int_t)(time)

/* Each returns its first argument with the others added. */
json_t *tk_json_append(json_t *array, json_t *item);
json_t *tk_json_set(json_t *object, const char *key, json_t *value);
json_t *tk_json_join(json_t *object, json_t *members);

/* An array that may be too large to hold as jansson values. Its rows are made one at a time. */
typedef struct tk_json_rows {
    const char *key;
    size_t count;
    json_t *(*row)(const void *context, size_t index);
    const void *context;
} tk_json_rows;

/* Writes one object: the members of `head`, which has at least one, and then the arrays. */
void tk_write_json(tk_page *page, json_t *head, const tk_json_rows *arrays, size_t count);

#endif
