#include "report/site.h"

#include "base/utf8.h"
#include "model/threads.h"

void tk_add_site_id(tk_buffer *text, const tk_site *site)
{
    if (site->process) {
        tk_add_id(text, site->process->id);
        tk_buffer_add_byte(text, ':');
    }
    tk_add_id(text, site->id);
}

void tk_add_site(tk_buffer *text, const tk_site *site)
{
    if (site->name.size) {
        tk_buffer_add_str(text, site->name);
        tk_buffer_add_text(text, " (");
    }
    tk_add_site_id(text, site);
    if (site->name.size)
        tk_buffer_add_byte(text, ')');
}

void tk_add_site_name(tk_buffer *text, const tk_site *site)
{
    if (site->name.size)
        tk_buffer_add_str(text, site->name);
    else
        tk_add_id(text, site->id);
}

void tk_add_printable_site(tk_buffer *text, const tk_site *site,
                           void (*add)(tk_buffer *text, const tk_site *site))
{
    tk_buffer raw = {0};
    add(&raw, site);
    tk_add_printable(text, tk_buffer_str(&raw));
    text->failed |= raw.failed;
    tk_buffer_free(&raw);
}
