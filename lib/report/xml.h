/* Text in XML, for JUnit and SVG. */
#ifndef TK_REPORT_XML_H
#define TK_REPORT_XML_H

#include "base/buffer.h"

#define TK_XML_DECLARATION "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"

/* Adds printable text so that none of it is markup, also between double quotes. */
void tk_add_xml(tk_buffer *xml, tk_str text);

/* Likewise for all of `text`, which is then empty. Its failure becomes that of `xml`. */
void tk_move_to_xml(tk_buffer *xml, tk_buffer *text);

#endif
