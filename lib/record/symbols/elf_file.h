/* A program or library, opened with libelf. */
#ifndef TK_RECORD_SYMBOLS_ELF_FILE_H
#define TK_RECORD_SYMBOLS_ELF_FILE_H

#include <gelf.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct tk_elf_file {
    int fd;
    Elf *elf;
    uint64_t version; /* see tk_file_version */
} tk_elf_file;

/* False unless it is a regular file that can be read. */
bool tk_elf_open(tk_elf_file *file, const char *path);
void tk_elf_close(tk_elf_file *file);

/* The next section of that type after `section`, which is NULL at first; NULL at the end. */
Elf_Scn *tk_elf_next_section(Elf *elf, Elf_Scn *section, GElf_Word type, GElf_Shdr *header);

#endif
