#include "record/symbols/debug_file.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/text_parts.h"
#include "io/crc32.h"

#define DEBUG_ROOT "/usr/lib/debug"

static bool open_by_build_id(tk_elf_file *file, Elf *elf)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL;
         (section = tk_elf_next_section(elf, section, SHT_NOTE, &header));) {
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Nhdr note;
        size_t name_at = 0;
        size_t id_at = 0;
        if (!data || !gelf_getnote(data, 0, &note, &name_at, &id_at) ||
            note.n_type != NT_GNU_BUILD_ID)
            continue;
        const unsigned char *id = (const unsigned char *)data->d_buf + id_at;
        tk_buffer path = {0};
        tk_buffer_add_text(&path, DEBUG_ROOT "/.build-id/");
        for (size_t i = 0; i < note.n_descsz; i++)
            tk_buffer_printf(&path, i == 0 ? "%02x/" : "%02x", id[i]);
        tk_buffer_add(&path, ".debug", sizeof ".debug");
        bool opened = !path.failed && tk_elf_open(file, path.data);
        tk_buffer_free(&path);
        return opened;
    }
    return false;
}

/* A name with its NUL, padding, and the CRC of that file. NULL if there is none. */
static const Elf_Data *find_link(Elf *elf)
{
    size_t names = 0;
    GElf_Shdr header;
    Elf_Scn *section = NULL;
    elf_getshdrstrndx(elf, &names);
    while ((section = tk_elf_next_section(elf, section, SHT_PROGBITS, &header))) {
        const char *name = elf_strptr(elf, names, header.sh_name);
        if (name && strcmp(name, ".gnu_debuglink") == 0)
            break;
    }
    const Elf_Data *link = section ? elf_getdata(section, NULL) : NULL;
    bool is_whole = link && link->d_buf && link->d_size > sizeof(uint32_t) &&
                    memchr(link->d_buf, '\0', link->d_size - sizeof(uint32_t));
    return is_whole ? link : NULL;
}

static uint32_t checksum(int fd)
{
    char block[16 * 1024];
    uint32_t crc = 0;
    ssize_t got = 0;
    for (off_t at = 0; (got = pread(fd, block, sizeof block, at)) > 0; at += got)
        crc = tk_crc32(crc, block, (size_t)got);
    return crc;
}

/* The file of another build would give wrong names. */
static bool open_by_link(tk_elf_file *file, Elf *elf, tk_str path)
{
    static const char *const places[][2] = {{"", ""}, {"", ".debug/"}, {DEBUG_ROOT, ""}};
    const Elf_Data *link = find_link(elf);
    if (!link)
        return false;
    const char *name = link->d_buf;
    uint32_t crc = 0;
    memcpy(&crc, name + link->d_size - sizeof crc, sizeof crc);
    path.size -= tk_base_name(path).size;
    for (size_t i = 0; i < TK_COUNT(places); i++) {
        char candidate[PATH_MAX];
        if (snprintf(candidate, sizeof candidate, "%s%.*s%s%s", places[i][0], TK_STR_ARGS(path),
                     places[i][1], name) >= PATH_MAX ||
            !tk_elf_open(file, candidate))
            continue;
        if (checksum(file->fd) == crc)
            return true;
        tk_elf_close(file);
    }
    return false;
}

bool tk_debug_file_open(tk_elf_file *file, Elf *stripped, tk_str path)
{
    return open_by_build_id(file, stripped) || open_by_link(file, stripped, path);
}
