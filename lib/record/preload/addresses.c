/* The process records only addresses and which files they lie in. The launch finds the names. */
#include <dlfcn.h>
#include <errno.h>

#include "base/number_format.h"
#include "record/preload/preload.h"

enum {
    MAX_RANGES = 512
};

/* A race can only make a mapping be told twice, or leave an address without its name. */
static struct {
    _Atomic uint64_t start;
    _Atomic uint64_t end;
} ranges[MAX_RANGES];
static atomic_uint range_count;

atomic_uint tk_address_generation;

static TK_NEVER_INLINE void tell_mapping(uint64_t address)
{
    int saved_errno = errno;
    tk_fact fact = {.kind = TK_FACT_MAPPED};
    char path[TK_MAPPING_MAX_PATH];
    if (tk_mapping_find(address, &fact.mapping, path)) {
        tk_tell(fact, tk_str_from(path));
        unsigned slot = range_count++ % MAX_RANGES;
        ranges[slot].end = 0;
        ranges[slot].start = fact.mapping.start;
        ranges[slot].end = fact.mapping.end;
    }
    errno = saved_errno;
}

void tk_explain_address(uint64_t address)
{
    unsigned count = range_count;
    for (unsigned i = 0; i < TK_MIN(count, MAX_RANGES); i++) {
        if (address >= ranges[i].start && address < ranges[i].end)
            return;
    }
    if (!TK_LOAD(tk_is_sandboxed))
        tell_mapping(address);
}

void tk_forget_addresses(void)
{
    range_count = 0;
    tk_address_generation++;
}

void tk_name_address(char name[TK_ADDRESS_NAME_SIZE], uint64_t address)
{
    char text[TK_NUMBER_MAX + 2] = "0x";
    *tk_put_hex(text + 2, address) = '\0';
    memcpy(name, text, TK_ADDRESS_NAME_SIZE);
}

/* Another library may now be loaded at the same addresses. */
TK_EXPORT int dlclose(void *handle)
{
    int result = TK_NEXT(dlclose)(handle);
    tk_forget_addresses();
    return result;
}
