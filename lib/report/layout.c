#include <stdlib.h>

#include "report/page.h"

tracekit_layout *tracekit_layout_new(void)
{
    return calloc(1, sizeof(tk_layout));
}

void tracekit_layout_free(tracekit_layout *layout)
{
    free(layout);
}

void tracekit_layout_set_format(tracekit_layout *layout, tracekit_layout_format format)
{
    if (layout)
        layout->format = format;
}

void tracekit_layout_set_top(tracekit_layout *layout, size_t rows)
{
    if (layout)
        layout->top = rows;
}

void tracekit_layout_set_width(tracekit_layout *layout, size_t columns)
{
    if (layout)
        layout->width = columns;
}

void tracekit_layout_set_bars(tracekit_layout *layout, bool bars)
{
    if (layout)
        layout->bars = bars;
}

void tracekit_layout_set_color(tracekit_layout *layout, bool color)
{
    if (layout)
        layout->color = color;
}

void tracekit_layout_set_unicode(tracekit_layout *layout, bool unicode)
{
    if (layout)
        layout->unicode = unicode;
}
