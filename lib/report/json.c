#include "report/json.h"

#include <inttypes.h>
#include <math.h>

#include "base/json_text.h"
#include "model/threads.h"
#include "report/figures.h"

/* No value ends in "{" or a space, which stand before an object's or a line's first member. */
void tk_json_key(tk_buffer *json, const char *key)
{
    bool follows_value = json->size && !strchr("{ ", json->data[json->size - 1]);
    tk_buffer_printf(json, "%s\"%s\": ", follows_value ? ", " : "", key);
}

void tk_json_int(tk_buffer *json, const char *key, int64_t value)
{
    tk_json_key(json, key);
    tk_buffer_printf(json, "%" PRId64, value);
}

void tk_json_count(tk_buffer *json, const char *key, uint64_t value)
{
    tk_json_key(json, key);
    tk_buffer_printf(json, "%" PRIu64, value);
}

void tk_json_real(tk_buffer *json, const char *key, double value)
{
    tk_json_key(json, key);
    if (isfinite(value))
        tk_add_exact_real(json, value);
    else
        tk_buffer_add_text(json, "null");
}

void tk_json_bool(tk_buffer *json, const char *key, bool value)
{
    tk_json_key(json, key);
    tk_buffer_add_text(json, value ? "true" : "false");
}

void tk_json_text(tk_buffer *json, const char *key, tk_str value)
{
    tk_json_key(json, key);
    tk_add_json_string(json, value);
}

void tk_json_word(tk_buffer *json, const char *key, const char *value)
{
    tk_json_key(json, key);
    if (value)
        tk_add_json_string(json, tk_str_from(value));
    else
        tk_buffer_add_text(json, "null");
}

void tk_json_id(tk_buffer *json, const char *key, tk_id id)
{
    if (tk_id_is_text(id))
        tk_json_text(json, key, tk_id_text(id));
    else
        tk_json_int(json, key, id.number);
}

void tk_json_time(tk_buffer *json, const char *key, int64_t nanoseconds)
{
    tk_json_key(json, key);
    tk_buffer_add_byte(json, '"');
    tk_add_time(json, nanoseconds);
    tk_buffer_printf(json, "\", \"%s_ns\": %" PRId64, key, nanoseconds);
}

void tk_write_json_rows(tk_page *page, const char *key, size_t rows,
                        void (*add_members)(const void *context, size_t row, tk_buffer *json),
                        const void *context)
{
    tk_buffer_printf(&page->text, ",\n \"%s\": [", key);
    for (size_t row = 0; row < rows && !page->error->status; row++) {
        tk_buffer_add_text(&page->text, row ? "," : "");
        tk_page_end_line(page);
        tk_buffer_add_text(&page->text, "  {");
        add_members(context, row, &page->text);
        tk_buffer_add_byte(&page->text, '}');
    }
    tk_buffer_add_byte(&page->text, ']');
}
