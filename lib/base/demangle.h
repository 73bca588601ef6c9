/* C++ names as their source spells them, by the demangler of the system's C++ library. */
#ifndef TK_BASE_DEMANGLE_H
#define TK_BASE_DEMANGLE_H

#include <stdbool.h>
#include <stddef.h>

#define TK_CXX_LIBRARY "libstdc++.so.6"

/* All zeros has loaded nothing yet. The library is loaded late, so that C programs need none. */
typedef struct tk_demangler {
    void *library;
    char *(*call)(const char *name, char *buffer, size_t *size, int *status);
    bool has_tried;
    bool failed; /* for lack of memory */
} tk_demangler;

/* False if the system has none. */
bool tk_demangler_load(tk_demangler *demangler);

/* A name for the caller to free, or NULL if this one cannot be demangled. */
char *tk_demangle(tk_demangler *demangler, const char *name);

void tk_demangler_free(tk_demangler *demangler);

#endif
