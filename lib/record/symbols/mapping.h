/* Which file an address of this process comes from. */
#ifndef TK_RECORD_SYMBOLS_MAPPING_H
#define TK_RECORD_SYMBOLS_MAPPING_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

enum {
    TK_MAPPING_MAX_PATH = 1024
};

typedef struct tk_mapping {
    uint64_t start;
    uint64_t end;
    uint64_t offset;  /* in the file */
    uint64_t version; /* see tk_file_version */
} tk_mapping;

static inline bool tk_mapping_holds(const tk_mapping *mapping, uint64_t address)
{
    return address >= mapping->start && address < mapping->end;
}

/* Differs once the file has been rebuilt, when its symbols no longer fit. */
uint64_t tk_file_version(const struct stat *file);

/* The path is empty for memory that has no name. Async-signal-safe. */
bool tk_mapping_find(uint64_t address, tk_mapping *mapping, char path[TK_MAPPING_MAX_PATH]);

#endif
