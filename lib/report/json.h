/* Reports as JSON, which are written as they are made, a row a line. */
#ifndef TK_REPORT_JSON_H
#define TK_REPORT_JSON_H

#include "model/event.h"
#include "report/page.h"

/* Members of a JSON object: each adds a comma unless it is the first, the key, and the value. */
void tk_json_key(tk_buffer *json, const char *key);
void tk_json_int(tk_buffer *json, const char *key, int64_t value);
void tk_json_count(tk_buffer *json, const char *key, uint64_t value);
void tk_json_real(tk_buffer *json, const char *key, double value); /* null if not finite */
void tk_json_bool(tk_buffer *json, const char *key, bool value);
void tk_json_text(tk_buffer *json, const char *key, tk_str value);
void tk_json_word(tk_buffer *json, const char *key, const char *value); /* null for NULL */
void tk_json_id(tk_buffer *json, const char *key, tk_id id);

/* Two members: KEY as options take it, which no parser rounds, and KEY_ns as a number. */
void tk_json_time(tk_buffer *json, const char *key, int64_t nanoseconds);

/* A member of the report's object on a line of its own: an array with one object a line. */
void tk_write_json_rows(tk_page *page, const char *key, size_t rows,
                        void (*add_members)(const void *context, size_t row, tk_buffer *json),
                        const void *context);

#endif
