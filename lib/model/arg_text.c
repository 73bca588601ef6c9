#include "model/arg_text.h"

#include "base/json_text.h"
#include "base/number_format.h"
#include "model/value_text.h"

/* As in JSON, but with no quotes. */
static char *put_scalar(char *at, const tk_arg *arg)
{
    if (arg->type == TRACEKIT_TYPE_POINTER)
        return tk_put_hex(TK_PUT_LITERAL(at, "0x"), arg->word);
    return arg->type == TRACEKIT_TYPE_DOUBLE ? tk_put_double(at, arg->real)
                                             : tk_put_value(at, arg, &(size_t){0});
}

tk_str tk_arg_text(const tk_arg *arg, tk_buffer *scratch)
{
    if (tk_type_has_text(arg->type))
        return arg->text;
    scratch->size = 0;
    char *at = tk_buffer_room(scratch, tk_value_room(arg));
    if (at)
        tk_buffer_commit(scratch, put_scalar(at, arg));
    return tk_buffer_str(scratch);
}

/* Whether `*path` is `key`, a dot and more; it then becomes the rest. */
static bool take_step(tk_str *path, tk_str key)
{
    if (path->size <= key.size || path->data[key.size] != '.' || !tk_str_starts_with(*path, key))
        return false;
    *path = tk_str_of(path->data + key.size + 1, path->size - key.size - 1);
    return true;
}

static bool find_member(tk_str object, tk_str path, tk_str *value)
{
    tk_str key;
    size_t cursor = 0;
    while (object.data[0] == '{' && tk_json_next_member(object, &cursor, &key, value)) {
        if (tk_str_equal(key, path))
            return true;
        if (value->data[0] == '{' && take_step(&path, key)) {
            object = *value;
            cursor = 0;
        }
    }
    return false;
}

static tk_str without_quotes(tk_str value, tk_buffer *scratch)
{
    if (value.data[0] != '"')
        return value;
    scratch->size = 0;
    char *at = tk_buffer_room(scratch, value.size);
    if (at)
        tk_buffer_commit(scratch,
                         tk_put_json_unescaped(at, tk_str_of(value.data + 1, value.size - 2)));
    return tk_buffer_str(scratch);
}

bool tk_nested_arg(const tk_event *event, tk_str path, tk_str *json)
{
    for (uint32_t at = event->arg_count; at--;) {
        const tk_arg *arg = &event->args[at];
        tk_str rest = path;
        if (arg->type == TRACEKIT_TYPE_JSON && take_step(&rest, arg->key) &&
            find_member(arg->text, rest, json))
            return true;
    }
    return false;
}

bool tk_arg_text_at(const tk_event *event, tk_str path, tk_buffer *scratch, tk_str *text)
{
    const tk_arg *arg = tk_find(event->args, event->arg_count, path);
    tk_str json;
    if (!arg && !tk_nested_arg(event, path, &json))
        return false;
    *text = arg ? tk_arg_text(arg, scratch) : without_quotes(json, scratch);
    return true;
}
