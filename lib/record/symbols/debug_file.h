/* The separate file that has the symbols of a stripped one, looked for where gdb does. */
#ifndef TK_RECORD_SYMBOLS_DEBUG_FILE_H
#define TK_RECORD_SYMBOLS_DEBUG_FILE_H

#include "base/str.h"
#include "record/symbols/elf_file.h"

/* By the build id of `stripped`, which lies at `path`, or else by its .gnu_debuglink. */
bool tk_debug_file_open(tk_elf_file *file, Elf *stripped, tk_str path);

#endif
