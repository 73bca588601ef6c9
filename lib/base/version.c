#include <tracekit/status.h>

#define SPELL(number) #number
#define DOTTED(major, minor, patch) SPELL(major) "." SPELL(minor) "." SPELL(patch)

const char *tracekit_version(void)
{
    return DOTTED(TRACEKIT_VERSION_MAJOR, TRACEKIT_VERSION_MINOR, TRACEKIT_VERSION_PATCH);
}
