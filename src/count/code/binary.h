/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * binary.h: a program or shared library, as the dynamic linker sees it. Addresses are those that it
 * was linked for. What only a debugger would read is left to debug_info.h.
 */
#pragma once

#include <gelf.h>
#include <sys/types.h>

#include "util/str.h"

struct symbol {
	const char *name;
	uint64_t address, size;
	bool is_ifunc; /* Its code only picks the real function, when the file is loaded. */
};

struct symbols {
	VEC_FIELDS(struct symbol);
};

/* A run of bytes in the file, and the address of the first. */
struct extent {
	const uint8_t *at;
	uint64_t address, size;
};

struct section {
	struct extent bytes;
	const char *name;
	Elf_Scn *handle;
	uint32_t type, link;
	bool is_code;
};

struct binary {
	char *name; /* the path that its users know, for messages */
	char *root; /* the prefix under which we see their file system; "" if it is ours */
	int fd;
	dev_t device;
	ino_t inode;
	struct extent image;
	Elf *elf;
	VEC(struct section) sections; /* those that are loaded from the file */
	struct symbols exports;
	bool has_symtab;
	struct debug_info *debug; /* NULL until debug_info_of() */
};

/* errnum is ENOEXEC if it is no ELF file for this machine. */
must_check struct error *binary_open(const char *path, const char *name, const char *root,
				     struct binary **ret);
void binary_free(struct binary *binary);
DEFINE_SCOPED(binary, struct binary *, binary_free)

static inline bool section_is_plt(const struct section *section)
{
	return section && (str_after(section->name, ".plt") || str_equal(section->name, ".iplt"));
}

/* Each gives NULL if there is none. */
const struct section *binary_section(const struct binary *binary, const char *name);
const struct section *binary_section_at(const struct binary *binary, uint64_t address);

/* The code from @address to the end of its section. Its size is 0 if there is no code there. */
struct extent binary_code_at(const struct binary *binary, uint64_t address);

/* The function around @address, by the unwind tables, which a stripped file has too; or size 0. */
struct extent binary_unwind_range(const struct binary *binary, uint64_t address);

/*
 * The address of a symbol's code. For an IFUNC it is that of the version which is picked on this
 * machine, and 0 unless hstat has the same library loaded, as it has the C and maths libraries.
 */
uint64_t binary_resolve(const struct binary *binary, const struct symbol *symbol);

/* The GOT slot through which the file calls @name, or 0. */
uint64_t binary_slot_of(const struct binary *binary, const char *name);

/*
 * What the dynamic linker puts into the GOT at @slot: the symbol with that name, or else that
 * address in this file. False if it is neither.
 */
bool binary_slot_value(const struct binary *binary, uint64_t slot, struct symbol *ret);
