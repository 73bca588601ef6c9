/* The cells of CSV reports. */
#ifndef TK_REPORT_CSV_H
#define TK_REPORT_CSV_H

#include "base/buffer.h"
#include "model/event.h"

/* Printable, quoted where need be, and never a formula. A failure shows in `csv`. */
void tk_add_csv_text(tk_buffer *csv, tk_str text, tk_buffer *scratch);
void tk_add_csv_id(tk_buffer *csv, tk_id id, tk_buffer *scratch);

#endif
