#include "report/xml.h"

#include "base/utf8.h"

/* U+FFFE and U+FFFF are valid UTF-8, and the only printable text that XML forbids. */
static bool is_forbidden(const char *at, size_t available)
{
    return available >= 3 && memcmp(at, "\xef\xbf", 2) == 0 && (unsigned char)at[2] >= 0xbe;
}

void tk_add_xml(tk_buffer *xml, tk_str text)
{
    for (size_t at = 0; at < text.size; at++) {
        char byte = text.data[at];
        if (is_forbidden(text.data + at, text.size - at)) {
            tk_buffer_add_text(xml, TK_UTF8_REPLACEMENT);
            at += 2;
        } else if (strchr("<>&\"", byte)) {
            tk_buffer_printf(xml, "&#%d;", byte);
        } else {
            tk_buffer_add_byte(xml, byte);
        }
    }
}

void tk_move_to_xml(tk_buffer *xml, tk_buffer *text)
{
    tk_add_xml(xml, tk_buffer_str(text));
    xml->failed |= text->failed;
    text->size = 0;
}
