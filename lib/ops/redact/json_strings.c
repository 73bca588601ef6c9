#include "ops/redact/json_strings.h"

#include "base/json_text.h"

/* Text is searched as it is meant, however it is escaped. */
static void add_content(tk_json_strings *json, tk_redactor *redactor, tk_str content)
{
    tk_str text = content;
    if (content.size && memchr(content.data, '\\', content.size)) {
        char *room = tk_buffer_room(&json->decoded, content.size);
        text = room ? tk_str_of(room, (size_t)(tk_put_json_unescaped(room, content) - room))
                    : TK_STR("");
    }
    if (tk_redact_text(redactor, &text)) {
        json->quoted.size = 0;
        tk_add_json_string(&json->quoted, text);
        content = json->quoted.failed ? TK_STR("")
                                      : tk_str_of(json->quoted.data + 1, json->quoted.size - 2);
    }
    tk_buffer_add_str(&json->out, content);
    if (json->held.failed || json->decoded.failed || json->quoted.failed)
        tk_fail_memory(redactor->error);
}

/* Returns where the closing quote is, or `end`. */
static const char *scan_string(tk_json_strings *json, const char *start, const char *end)
{
    const char *at = start;
    for (; at < end && (json->in_escape || *at != '"'); at++) {
        if (json->in_escape && *at == 'n')
            json->whole_lines = json->held.size + (size_t)(at + 1 - start);
        json->in_escape = !json->in_escape && *at == '\\';
    }
    return at;
}

/* Takes the rest of a string, or of the piece. */
static const char *take_string(tk_json_strings *json, tk_redactor *redactor, const char *at,
                               const char *end)
{
    const char *quote = scan_string(json, at, end);
    tk_str content = tk_str_of(at, (size_t)(quote - at));
    if (quote == end || json->held.size) {
        tk_buffer_add_str(&json->held, content);
        content = tk_buffer_str(&json->held);
    }
    if (quote == end)
        return end;
    add_content(json, redactor, json->held.failed ? TK_STR("") : content);
    tk_buffer_add_byte(&json->out, '"');
    json->held.size = json->whole_lines = 0;
    json->in_string = false;
    return quote + 1;
}

void tk_redact_json(tk_json_strings *json, tk_redactor *redactor, tk_str piece)
{
    for (const char *at = piece.data, *end = at + piece.size; at < end;) {
        if (json->in_string) {
            at = take_string(json, redactor, at, end);
            continue;
        }
        const char *quote = memchr(at, '"', (size_t)(end - at));
        const char *next = quote ? quote + 1 : end;
        tk_buffer_add(&json->out, at, (size_t)(next - at));
        json->in_string = quote;
        at = next;
    }
    if (json->out.failed || json->held.failed)
        tk_fail_memory(redactor->error);
}

void tk_redact_held_lines(tk_json_strings *json, tk_redactor *redactor)
{
    if (!json->whole_lines || json->held.failed)
        return;
    add_content(json, redactor, tk_str_of(json->held.data, json->whole_lines));
    tk_buffer_drop(&json->held, json->whole_lines);
    json->whole_lines = 0;
}

void tk_json_strings_free(tk_json_strings *json)
{
    tk_buffer_free(&json->out);
    tk_buffer_free(&json->held);
    tk_buffer_free(&json->decoded);
    tk_buffer_free(&json->quoted);
}
