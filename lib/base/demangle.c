#include "base/demangle.h"

#include <dlfcn.h>
#include <string.h>

enum {
    NO_MEMORY = -1
};

bool tk_demangler_load(tk_demangler *demangler)
{
    if (!demangler->has_tried) {
        demangler->has_tried = true;
        demangler->library = dlopen(TK_CXX_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
        void *found = demangler->library ? dlsym(demangler->library, "__cxa_demangle") : NULL;
        memcpy(&demangler->call, &found, sizeof found);
    }
    return demangler->call;
}

char *tk_demangle(tk_demangler *demangler, const char *name)
{
    /* The demangler would take any other name for a type, and make "int" of "i". */
    if (strncmp(name, "_Z", 2) != 0 || !tk_demangler_load(demangler))
        return NULL;
    int status = 0;
    char *plain = demangler->call(name, NULL, NULL, &status);
    demangler->failed |= status == NO_MEMORY;
    return plain;
}

void tk_demangler_free(tk_demangler *demangler)
{
    if (demangler->library)
        dlclose(demangler->library);
    *demangler = (tk_demangler){0};
}
