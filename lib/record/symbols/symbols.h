/* The names of functions, from the symbol tables of ELF files. */
#ifndef TK_RECORD_SYMBOLS_SYMBOLS_H
#define TK_RECORD_SYMBOLS_SYMBOLS_H

#include "base/arena.h"
#include "base/buffer.h"
#include "base/demangle.h"
#include "base/map.h"
#include "record/symbols/mapping.h"

/* All zeros has read no file yet. Running out of memory sets `arena.failed`. */
typedef struct tk_symbols {
    tk_map modules;
    tk_arena arena;
    tk_buffer key;
    tk_demangler demangler;
} tk_symbols;

/*
 * The function around an address of that mapping, demangled; empty if the file has no symbol for it
 * or has changed since. The name lasts until the symbols are freed.
 */
tk_str tk_symbols_function(tk_symbols *symbols, const tk_mapping *mapping, tk_str path,
                           uint64_t address);

/* What a profile shows for code without a symbol: "[libc.so.6]". The path may be empty. */
tk_str tk_symbols_module(tk_symbols *symbols, tk_str path);

void tk_symbols_free(tk_symbols *symbols);

#endif
