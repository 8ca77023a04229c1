// SPDX-License-Identifier: BSD-2-Clause
#include "count/code/binary.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "count/code/instruction.h"

static struct error *not_elf(const struct binary *binary)
{
	bool is_script = binary->image.size > 2 && !memcmp(binary->image.at, "#!", 2);

	return error_new(ENOEXEC, "name the program or library that has the function: FILE:GLOB",
			 "%s is %s", binary->name,
			 is_script ? "a script" :
				     "not a 64-bit program or library for this machine");
}

/* The kernel writes uprobes into private mappings only, so a shared one has the true code. */
static struct error *map_file(struct binary *binary, const char *path)
{
	struct stat about;
	void *image;

	binary->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (binary->fd < 0 || fstat(binary->fd, &about))
		return error_sys(errno, NULL, "cannot read %s", binary->name);
	if (!S_ISREG(about.st_mode) || !about.st_size)
		return not_elf(binary);
	image = mmap(NULL, about.st_size, PROT_READ, MAP_SHARED, binary->fd, 0);
	if (image == MAP_FAILED)
		return error_sys(errno, NULL, "cannot map %s", binary->name);
	binary->device = about.st_dev;
	binary->inode = about.st_ino;
	binary->image = (struct extent){ image, 0, about.st_size };
	return NULL;
}

static void read_sections(struct binary *binary)
{
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(binary->elf, &names);
	for (Elf_Scn *handle = NULL; (handle = elf_nextscn(binary->elf, handle));) {
		if (!gelf_getshdr(handle, &header))
			continue;
		binary->has_symtab |= header.sh_type == SHT_SYMTAB;
		if (!(header.sh_flags & SHF_ALLOC) || header.sh_type == SHT_NOBITS ||
		    header.sh_offset > binary->image.size ||
		    header.sh_size > binary->image.size - header.sh_offset)
			continue;
		vec_push(&binary->sections,
			 (struct section){
				 .bytes = { binary->image.at + header.sh_offset, header.sh_addr,
					    header.sh_size },
				 .name = elf_strptr(binary->elf, names, header.sh_name) ?: "",
				 .handle = handle,
				 .type = header.sh_type,
				 .link = header.sh_link,
				 .is_code = header.sh_flags & SHF_EXECINSTR,
			 });
	}
}

static const char *dynamic_symbol(const struct binary *binary, const struct section *table,
				  size_t index, GElf_Sym *ret)
{
	if (!table || !gelf_getsym(elf_getdata(table->handle, NULL), (int)index, ret))
		return NULL;
	return elf_strptr(binary->elf, table->link, ret->st_name);
}

static void read_exports(struct binary *binary)
{
	const struct section *table = binary_section(binary, ".dynsym");
	const char *name;
	GElf_Sym symbol;

	for (size_t i = 0; (name = dynamic_symbol(binary, table, i, &symbol)); i++) {
		int type = GELF_ST_TYPE(symbol.st_info);

		if (symbol.st_shndx != SHN_UNDEF && (type == STT_FUNC || type == STT_GNU_IFUNC))
			vec_push(&binary->exports,
				 (struct symbol){ name, symbol.st_value, symbol.st_size,
						  type == STT_GNU_IFUNC });
	}
}

struct error *binary_open(const char *path, const char *name, const char *root, struct binary **ret)
{
	scoped(binary) struct binary *binary = mem_new(1, struct binary);
	GElf_Ehdr header;

	binary->name = str_dup(name);
	binary->root = str_dup(root);
	TRY(map_file(binary, path));
	elf_version(EV_CURRENT);
	binary->elf = elf_memory((char *)binary->image.at, binary->image.size);
	if (!gelf_getehdr(binary->elf, &header) || header.e_machine != INSTRUCTION_SET ||
	    header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB ||
	    (header.e_type != ET_EXEC && header.e_type != ET_DYN))
		return not_elf(binary);
	read_sections(binary);
	read_exports(binary);
	*ret = take_ptr(&binary);
	return NULL;
}

void binary_free(struct binary *binary)
{
	if (!binary)
		return;
	elf_end(binary->elf);
	if (binary->image.at)
		munmap((void *)binary->image.at, binary->image.size);
	drop_fd(&binary->fd);
	vec_deinit(&binary->sections);
	vec_deinit(&binary->exports);
	free(binary->name);
	free(binary->root);
	free(binary);
}

const struct section *binary_section(const struct binary *binary, const char *name)
{
	vec_for_each(section, &binary->sections)
		if (str_equal(section->name, name))
			return section;
	return NULL;
}

const struct section *binary_section_at(const struct binary *binary, uint64_t address)
{
	vec_for_each(section, &binary->sections)
		if (address - section->bytes.address < section->bytes.size)
			return section;
	return NULL;
}

static struct extent rest_of(const struct section *section, uint64_t address)
{
	uint64_t skipped = address - section->bytes.address;

	return (struct extent){ section->bytes.at + skipped, address,
				section->bytes.size - skipped };
}

struct extent binary_code_at(const struct binary *binary, uint64_t address)
{
	const struct section *section = binary_section_at(binary, address);

	return section && section->is_code ? rest_of(section, address) : (struct extent){};
}

/* 0 if the file has no such bytes. */
static int32_t int32_at(const struct binary *binary, uint64_t address)
{
	const struct section *section = binary_section_at(binary, address);
	int32_t value = 0;

	if (section && rest_of(section, address).size >= sizeof(value))
		memcpy(&value, rest_of(section, address).at, sizeof(value));
	return value;
}

/*
 * libdw does not give the range of a frame description. .eh_frame_hdr lists them in order of their
 * start, and linkers write it in only one encoding.
 */
struct extent binary_unwind_range(const struct binary *binary, uint64_t address)
{
	static const uint8_t usual[] = { 1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
					 DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	const struct section *index = binary_section(binary, ".eh_frame_hdr");

	if (!index || index->bytes.size < sizeof(usual) ||
	    memcmp(index->bytes.at, usual, sizeof(usual)) != 0)
		return (struct extent){};

	uint64_t base = index->bytes.address, rows = base + 12;
	uint64_t low = 0, high = (uint32_t)int32_at(binary, base + 8);

	while (low + 1 < high) {
		uint64_t middle = (low + high) / 2;

		*(base + int32_at(binary, rows + 8 * middle) <= address ? &low : &high) = middle;
	}

	/* A description has its length, its CIE, its start from there, and its size. */
	uint64_t start = base + int32_at(binary, rows + 8 * low);
	uint64_t start_field = base + int32_at(binary, rows + 8 * low + 4) + 8;
	uint64_t size = (uint32_t)int32_at(binary, start_field + 4);
	struct extent code = binary_code_at(binary, start);

	if (start_field + int32_at(binary, start_field) != start || address - start >= size ||
	    size > code.size)
		return (struct extent){};
	code.size = size;
	return code;
}

uint64_t binary_resolve(const struct binary *binary, const struct symbol *symbol)
{
	if (!symbol->is_ifunc)
		return symbol->address;

	scoped_mem char *path = str_fmt("/proc/self/fd/%d", binary->fd);
	scoped_mem char *name = str_ndup(symbol->name, strcspn(symbol->name, "@"));
	scoped_mem char *real = realpath(path, NULL);
	void *library = real ? dlopen(real, RTLD_LAZY | RTLD_NOLOAD) : NULL;
	struct link_map *loaded;
	struct stat about;
	uint64_t address = 0;

	if (!library)
		return 0;
	/* In a container, the same path may be another file. */
	if (!stat(real, &about) && about.st_dev == binary->device &&
	    about.st_ino == binary->inode && !dlinfo(library, RTLD_DI_LINKMAP, &loaded))
		address = (uintptr_t)dlsym(library, name) - loaded->l_addr;
	dlclose(library);
	return binary_code_at(binary, address).size ? address : 0;
}

/* Anywhere but in the GOT, the program may change a pointer. */
static bool is_in_got(const struct binary *binary, uint64_t slot)
{
	const struct section *section = binary_section_at(binary, slot);

	return section && str_after(section->name, ".got");
}

static const char *name_in(const struct binary *binary, const GElf_Rela *relocation)
{
	size_t index = GELF_R_SYM(relocation->r_info);
	GElf_Sym symbol;

	return index ? dynamic_symbol(binary, binary_section(binary, ".dynsym"), index, &symbol) :
		       NULL;
}

/* The relocation of a GOT slot: of @slot, or unless @name is NULL the last one for that symbol. */
static bool find_relocation(const struct binary *binary, uint64_t slot, const char *name,
			    GElf_Rela *ret)
{
	bool found = false;
	GElf_Rela each;

	vec_for_each(section, &binary->sections) {
		Elf_Data *data =
			section->type == SHT_RELA ? elf_getdata(section->handle, NULL) : NULL;

		for (int i = 0; gelf_getrela(data, i, &each); i++) {
			if (name ? !str_equal(name_in(binary, &each), name) : each.r_offset != slot)
				continue;
			if (!is_in_got(binary, each.r_offset))
				continue;
			*ret = each;
			found = true;
		}
	}
	return found;
}

uint64_t binary_slot_of(const struct binary *binary, const char *name)
{
	GElf_Rela relocation;

	return find_relocation(binary, 0, name, &relocation) ? relocation.r_offset : 0;
}

bool binary_slot_value(const struct binary *binary, uint64_t slot, struct symbol *ret)
{
	GElf_Rela relocation;

	if (!find_relocation(binary, slot, NULL, &relocation))
		return false;
	*ret = (struct symbol){ name_in(binary, &relocation), relocation.r_addend };
	return ret->name || GELF_R_TYPE(relocation.r_info) == RELATIVE_RELOCATION;
}
