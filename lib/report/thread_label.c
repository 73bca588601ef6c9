#include "report/thread_label.h"

#include "base/printable.h"
#include "model/threads.h"

void tk_add_label_id(tk_buffer *text, const tk_thread_label *label)
{
    if (label->process) {
        tk_add_id(text, label->process->id);
        tk_buffer_add_byte(text, ':');
    }
    tk_add_id(text, label->id);
}

void tk_add_label(tk_buffer *text, const tk_thread_label *label)
{
    if (label->name.size) {
        tk_buffer_add_str(text, label->name);
        tk_buffer_add_text(text, " (");
    }
    tk_add_label_id(text, label);
    if (label->name.size)
        tk_buffer_add_byte(text, ')');
    if ((label->process ? label->process : label)->shares_id)
        tk_buffer_printf(text, " in %s", label->file);
}

void tk_add_label_name(tk_buffer *text, const tk_thread_label *label)
{
    if (label->name.size)
        tk_buffer_add_str(text, label->name);
    else
        tk_add_id(text, label->id);
}

void tk_add_printable_label(tk_buffer *text, const tk_thread_label *label,
                            void (*add)(tk_buffer *text, const tk_thread_label *label))
{
    tk_buffer raw = {0};
    add(&raw, label);
    tk_add_printable(text, tk_buffer_str(&raw));
    text->failed |= raw.failed;
    tk_buffer_free(&raw);
}
