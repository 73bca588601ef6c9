#include "record/launch/program.h"

#include <gelf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text_parts.h"
#include "record/core/kernel.h"
#include "record/symbols/elf_file.h"

tk_str tk_command_name(tk_str command)
{
    tk_str path = tk_base_name(tk_take_until(&command, '\0'));
    tk_str first = tk_base_name(tk_take_until(&command, '\0'));
    if (first.size)
        return first;
    return path.size ? path : TK_STR("process");
}

static bool needs_quotes(tk_str word)
{
    for (size_t i = 0; i < word.size; i++) {
        unsigned char byte = (unsigned char)word.data[i];
        if (byte <= ' ' || strchr("!\"#$&'()*;<>?[\\]^`{|}~", byte))
            return true;
    }
    return word.size == 0;
}

static void add_quoted(tk_buffer *line, tk_str word)
{
    tk_buffer_add_byte(line, '\'');
    for (size_t i = 0; i < word.size; i++) {
        if (word.data[i] == '\'')
            tk_buffer_add_text(line, "'\\''");
        else
            tk_buffer_add_byte(line, word.data[i]);
    }
    tk_buffer_add_byte(line, '\'');
}

void tk_add_command_line(tk_buffer *line, tk_str command)
{
    bool is_cut = command.size && command.data[command.size - 1] != '\0';
    tk_take_until(&command, '\0');
    while (command.size) {
        tk_str word = tk_take_until(&command, '\0');
        if (needs_quotes(word))
            add_quoted(line, word);
        else
            tk_buffer_add_str(line, word);
        if (command.size)
            tk_buffer_add_byte(line, ' ');
    }
    if (is_cut)
        tk_buffer_add_text(line, "...");
}

/* A bare name is looked for in our own PATH, which is the best guess at what it was. */
static bool locate(tk_str name, char path[PATH_MAX])
{
    if (name.size && memchr(name.data, '/', name.size))
        return snprintf(path, PATH_MAX, "%.*s", TK_STR_ARGS(name)) < PATH_MAX;
    const char *search = getenv("PATH");
    for (tk_str folders = tk_str_from(search ? search : "/bin:/usr/bin"); folders.size;) {
        tk_str folder = tk_take_until(&folders, ':');
        int size = snprintf(path, PATH_MAX, "%.*s/%.*s", TK_STR_ARGS(folder), TK_STR_ARGS(name));
        if (size < PATH_MAX && access(path, X_OK) == 0)
            return true;
    }
    return false;
}

static bool loads_with_musl(Elf *elf, const GElf_Phdr *interpreter)
{
    const Elf_Data *path = elf_getdata_rawchunk(elf, (int64_t)interpreter->p_offset,
                                                (size_t)interpreter->p_filesz, ELF_T_BYTE);
    return path && tk_str_starts_with(tk_base_name(tk_str_of(path->d_buf, path->d_size)),
                                      TK_STR("ld-musl"));
}

static const char *elf_obstacle(Elf *elf)
{
    size_t count = 0;
    if (elf_kind(elf) != ELF_K_ELF || elf_getphdrnum(elf, &count) != 0)
        return NULL;
    for (size_t i = 0; i < count; i++) {
        GElf_Phdr segment;
        if (!gelf_getphdr(elf, (int)i, &segment) || segment.p_type != PT_INTERP)
            continue;
        if ((gelf_getclass(elf) == ELFCLASS64) != (sizeof(void *) == 8))
            return "it is built for another word size";
        return loads_with_musl(elf, &segment) ? "it is linked with musl" : NULL;
    }
    return "it is statically linked";
}

const char *tk_command_obstacle(tk_str command)
{
    char path[PATH_MAX];
    struct stat status;
    if (!locate(tk_take_until(&command, '\0'), path) || stat(path, &status) != 0)
        return NULL;
    tk_elf_file file;
    const char *obstacle = NULL;
    if (tk_elf_open(&file, path)) {
        obstacle = elf_obstacle(file.elf);
        tk_elf_close(&file);
    }
    if (!obstacle && (status.st_mode & (S_ISUID | S_ISGID)))
        return "it is setuid or setgid";
    return obstacle;
}

bool tk_command_hides(tk_str asked, tk_str loaded)
{
    tk_str rest = asked;
    return !tk_str_equal(tk_base_name(tk_take_until(&rest, '\0')),
                         tk_base_name(tk_take_until(&loaded, '\0'))) &&
           tk_command_obstacle(asked);
}

/* The line is "PID (NAME) STATE ...", and the name may hold anything. */
bool tk_process_is_alive(int pid)
{
    char path[32];
    char text[128];
    (void)snprintf(path, sizeof path, "/proc/%d/stat", pid);
    tk_kernel_read_text(path, text, sizeof text);
    const char *name_end = strrchr(text, ')');
    return name_end && strncmp(name_end, ") Z", strlen(") Z")) != 0;
}
