#include "record/symbols/elf_file.h"

#include <fcntl.h>
#include <unistd.h>

#include "record/symbols/mapping.h"

bool tk_elf_open(tk_elf_file *file, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || elf_version(EV_CURRENT) == EV_NONE)
        return false;
    *file = (tk_elf_file){open(path, O_RDONLY | O_CLOEXEC), NULL, tk_file_version(&status)};
    if (file->fd < 0)
        return false;
    file->elf = elf_begin(file->fd, ELF_C_READ, NULL);
    if (!file->elf)
        close(file->fd);
    return file->elf != NULL;
}

void tk_elf_close(tk_elf_file *file)
{
    elf_end(file->elf);
    close(file->fd);
}

Elf_Scn *tk_elf_next_section(Elf *elf, Elf_Scn *section, GElf_Word type, GElf_Shdr *header)
{
    while ((section = elf_nextscn(elf, section))) {
        if (gelf_getshdr(section, header) && header->sh_type == type)
            break;
    }
    return section;
}
