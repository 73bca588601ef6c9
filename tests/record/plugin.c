/* A plugin that has libtracekit.a linked in. */
#include <tracekit/record.h>

static int calls;

int work(void)
{
    TRACEKIT_SCOPE("plugin", "span");
    return ++calls;
}
