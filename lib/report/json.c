#include "report/json.h"

#include <math.h>

#include "base/utf8.h"
#include "model/threads.h"

json_t *tk_json_text(tk_str text)
{
    if (tk_utf8_is_valid(text))
        return json_stringn_nocheck(text.size ? text.data : "", text.size);
    tk_buffer valid = {0};
    for (size_t at = 0, length; at < text.size; at += TK_MAX(length, 1)) {
        length = tk_utf8_length(text.data + at, text.size - at);
        tk_buffer_add_str(&valid,
                          length ? tk_str_of(text.data + at, length) : TK_STR(TK_UTF8_REPLACEMENT));
    }
    json_t *string = valid.failed ? NULL : json_stringn_nocheck(valid.data, valid.size);
    tk_buffer_free(&valid);
    return string;
}

json_t *tk_json_id(tk_id id)
{
    return tk_id_is_text(id) ? tk_json_text(tk_id_text(id)) : json_integer(id.number);
}

json_t *tk_json_int_if(bool present, int64_t value)
{
    return present ? json_integer(value) : json_null();
}

json_t *tk_json_real(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *unless_failed(json_t *value, int status)
{
    if (status == 0)
        return value;
    json_decref(value);
    return NULL;
}

json_t *tk_json_append(json_t *array, json_t *item)
{
    return unless_failed(array, json_array_append_new(array, item));
}

json_t *tk_json_set(json_t *object, const char *key, json_t *value)
{
    return unless_failed(object, json_object_set_new(object, key, value));
}

json_t *tk_json_join(json_t *object, json_t *members)
{
    int failed = json_object_update(object, members);
    json_decref(members);
    return unless_failed(object, failed);
}

static int add_to_buffer(const char *data, size_t size, void *buffer)
{
    tk_buffer_add(buffer, data, size);
    return 0;
}

static void dump(tk_page *page, json_t *value, size_t flags)
{
    page->text.failed |= json_dump_callback(value, add_to_buffer, &page->text, flags) != 0;
    json_decref(value);
}

void tk_write_json(tk_page *page, json_t *head, const tk_json_rows *arrays, size_t count)
{
    dump(page, head, JSON_INDENT(2));
    if (page->text.failed)
        return;
    page->text.size -= strlen("\n}"); /* the object goes on */
    for (const tk_json_rows *rows = arrays; count--; rows++) {
        tk_buffer_printf(&page->text, ",\n  \"%s\": [", rows->key);
        for (size_t index = 0; index < rows->count && !page->error->status; index++) {
            tk_buffer_add_text(&page->text, index ? "," : "");
            tk_page_end_line(page);
            tk_buffer_add_text(&page->text, "    ");
            dump(page, rows->row(rows->context, index), 0);
        }
        tk_buffer_add_byte(&page->text, ']');
    }
    tk_buffer_add_text(&page->text, "\n}\n");
}
