#include "record/symbols/symbols.h"

#include <gelf.h>
#include <stdlib.h>

#include "base/array.h"
#include "base/text_parts.h"
#include "record/symbols/debug_file.h"

typedef struct symbol {
    uint64_t address;
    uint64_t size;
    tk_str name; /* with a NUL after it */
    bool is_local;
    bool is_demangled;
} symbol;

typedef struct module {
    TK_ARRAY(GElf_Phdr) segments;
    TK_ARRAY(symbol) symbols; /* by address, the best of several names last */
} module;

/* Leaves out a version, as in "memcpy@@GLIBC_2.14". */
static tk_str keep_name(tk_symbols *symbols, const char *name)
{
    size_t size = strcspn(name, "@");
    char *copy = tk_arena_take(&symbols->arena, size + 1);
    if (!copy)
        return TK_STR("");
    memcpy(copy, name, size);
    copy[size] = '\0';
    return tk_str_of(copy, size);
}

/*
 * Returns whether the file has such a table. A program that is not position-independent takes its
 * own stub for the address of a library's function: an import with a value.
 */
static bool read_table(tk_symbols *symbols, module *target, Elf *elf, GElf_Word type, bool imports)
{
    GElf_Shdr header;
    Elf_Scn *section = tk_elf_next_section(elf, NULL, type, &header);
    Elf_Data *table = section ? elf_getdata(section, NULL) : NULL;
    GElf_Sym entry;
    for (int i = 0; table && gelf_getsym(table, i, &entry); i++) {
        if (GELF_ST_TYPE(entry.st_info) != STT_FUNC || !entry.st_value ||
            (entry.st_shndx == SHN_UNDEF) != imports)
            continue;
        const char *name = elf_strptr(elf, header.sh_link, entry.st_name);
        if (!name)
            continue;
#ifdef __arm__
        entry.st_value &= ~(GElf_Addr)1; /* the mark of Thumb code */
#endif
        symbol found = {entry.st_value, TK_MAX(entry.st_size, 1), keep_name(symbols, name),
                        GELF_ST_BIND(entry.st_info) == STB_LOCAL, false};
        if (!TK_PUSH(target->symbols, found))
            symbols->arena.failed = true;
    }
    return table != NULL;
}

static bool read_debug_file(tk_symbols *symbols, module *target, Elf *elf, tk_str path)
{
    tk_elf_file file;
    if (!tk_debug_file_open(&file, elf, path))
        return false;
    bool found = read_table(symbols, target, file.elf, SHT_SYMTAB, false);
    tk_elf_close(&file);
    return found;
}

/* Of the names for one address, "malloc" is better than "__libc_malloc" or a local alias. */
static int compare_symbols(const void *left, const void *right)
{
    const symbol *a = left;
    const symbol *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    if (a->is_local != b->is_local)
        return a->is_local ? -1 : 1;
    if (a->name.size != b->name.size)
        return a->name.size > b->name.size ? -1 : 1;
    return tk_str_compare(b->name, a->name);
}

static void read_module(tk_symbols *symbols, module *target, Elf *elf, tk_str path)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && !TK_PUSH(target->segments, segment))
            symbols->arena.failed = true;
    }
    if (!read_table(symbols, target, elf, SHT_SYMTAB, false) &&
        !read_debug_file(symbols, target, elf, path))
        read_table(symbols, target, elf, SHT_DYNSYM, false);
    read_table(symbols, target, elf, SHT_DYNSYM, true);
    if (target->symbols.count)
        qsort(target->symbols.items, target->symbols.count, sizeof(symbol), compare_symbols);
}

static module *find_module(tk_symbols *symbols, tk_str path, uint64_t version)
{
    tk_buffer *key = &symbols->key;
    key->size = 0;
    tk_buffer_add_str(key, path);
    tk_buffer_add_byte(key, '\0');
    tk_buffer_add(key, &version, sizeof version);
    symbols->modules.value_size = sizeof(module);
    bool added = false;
    module *found = key->failed ? NULL : tk_map_get(&symbols->modules, tk_buffer_str(key), &added);
    tk_elf_file file;
    if (!found) {
        symbols->arena.failed = true;
    } else if (added && tk_elf_open(&file, key->data)) {
        if (file.version == version)
            read_module(symbols, found, file.elf, path);
        tk_elf_close(&file);
    }
    return found;
}

static symbol *symbol_at(const module *in, uint64_t address)
{
    size_t low = 0;
    size_t high = in->symbols.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (in->symbols.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    symbol *found = low ? &in->symbols.items[low - 1] : NULL;
    return found && address - found->address < found->size ? found : NULL;
}

static void demangle(tk_symbols *symbols, symbol *function)
{
    if (function->is_demangled || function->name.size == 0)
        return;
    function->is_demangled = true;
    char *plain = tk_demangle(&symbols->demangler, function->name.data);
    if (plain)
        function->name = keep_name(symbols, plain);
    free(plain);
}

tk_str tk_symbols_function(tk_symbols *symbols, const tk_mapping *mapping, tk_str path,
                           uint64_t address)
{
    const module *in = find_module(symbols, path, mapping->version);
    uint64_t offset = address - mapping->start + mapping->offset;
    for (size_t i = 0; in && i < in->segments.count; i++) {
        const GElf_Phdr *segment = &in->segments.items[i];
        if (offset - segment->p_offset >= segment->p_filesz)
            continue;
        symbol *function = symbol_at(in, offset - segment->p_offset + segment->p_vaddr);
        if (function) {
            demangle(symbols, function);
            return function->name;
        }
    }
    return TK_STR("");
}

tk_str tk_symbols_module(tk_symbols *symbols, tk_str path)
{
    tk_str name = path.size ? tk_base_name(path) : TK_STR("unknown");
    symbols->key.size = 0;
    tk_buffer_printf(&symbols->key, name.size && name.data[0] == '[' ? "%.*s" : "[%.*s]",
                     TK_STR_ARGS(name));
    symbols->arena.failed |= symbols->key.failed;
    return tk_arena_copy(&symbols->arena, tk_buffer_str(&symbols->key));
}

void tk_symbols_free(tk_symbols *symbols)
{
    for (size_t i = 0; i < symbols->modules.entries.count; i++) {
        module *each = symbols->modules.entries.items[i].value;
        free(each->segments.items);
        free(each->symbols.items);
    }
    tk_demangler_free(&symbols->demangler);
    tk_map_free(&symbols->modules);
    tk_arena_free(&symbols->arena);
    tk_buffer_free(&symbols->key);
}
