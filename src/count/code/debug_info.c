// SPDX-License-Identifier: BSD-2-Clause
#include "count/code/debug_info.h"

#include <dwarf.h>
#include <fcntl.h>

#include "count/code/instruction.h"

#define SERVERS "DEBUGINFOD_URLS"

/* libdw would download what it does not find, for as long as that takes. Show it no server. */
static char *hide_servers(void)
{
	char *servers = str_dup(getenv(SERVERS));

	unsetenv(SERVERS);
	return servers;
}

static void drop_hidden_servers(char **servers)
{
	if (*servers)
		setenv(SERVERS, *servers, true);
	free(*servers);
}

/* Of symbols with one address, the longest comes last. */
static int by_address(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	return ORDER(a->address, b->address) ?: ORDER(a->size, b->size) ?: strcmp(a->name, b->name);
}

static void read_symbols(struct debug_info *debug, const struct binary *binary)
{
	scoped(hidden_servers) __attribute__((unused)) char *servers = hide_servers();
	int n = debug->libs->dwfl_module_getsymtab(debug->module);

	debug->is_stripped = !binary->has_symtab;
	for (int i = 1; i < n; i++) {
		GElf_Addr address;
		GElf_Sym symbol;
		const char *name = debug->libs->dwfl_module_getsym_info(debug->module, i, &symbol,
									&address, NULL, NULL, NULL);
		int type = name ? GELF_ST_TYPE(symbol.st_info) : STT_NOTYPE;

		if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF)
			continue;
		debug->is_stripped &= GELF_ST_BIND(symbol.st_info) != STB_LOCAL;
		vec_push(&debug->symbols,
			 (struct symbol){ name, address, symbol.st_size, type == STT_GNU_IFUNC });
	}
	vec_sort(&debug->symbols, by_address);
}

const struct debug_info *debug_info_of(struct binary *binary, const struct libraries *libs)
{
	if (binary->debug)
		return binary->debug;

	struct debug_info *debug = binary->debug = mem_new(1, struct debug_info);
	scoped_mem char *path = str_fmt("%s%s", binary->root, binary->name);
	scoped_fd int fd = fcntl(binary->fd, F_DUPFD_CLOEXEC, 0);

	debug->libs = libs;
	debug->search_path = str_fmt(":.debug:%s/usr/lib/debug:/usr/lib/debug", binary->root);
	debug->callbacks = (Dwfl_Callbacks){ .find_debuginfo = libs->dwfl_standard_find_debuginfo,
					     .debuginfo_path = &debug->search_path };
	debug->session = mem_check(libs->dwfl_begin(&debug->callbacks));
	/* A base of 0 gives the file's own addresses. On success, libdw owns @fd. */
	debug->module = libs->dwfl_report_elf(debug->session, path, path, fd, 0, true);
	if (debug->module)
		take_fd(&fd);
	libs->dwfl_report_end(debug->session, NULL, NULL);
	read_symbols(debug, binary);
	return debug;
}

void debug_info_free(struct debug_info *debug)
{
	if (!debug)
		return;
	debug->libs->dwfl_end(debug->session);
	vec_deinit(&debug->symbols);
	free(debug->search_path);
	free(debug);
}

const struct symbol *debug_info_symbol_at(const struct debug_info *debug, uint64_t address)
{
	const struct symbol *symbols = debug->symbols.at;
	size_t low = 0, high = debug->symbols.n;

	while (low + 1 < high) {
		size_t middle = (low + high) / 2;

		*(symbols[middle].address <= address ? &low : &high) = middle;
	}
	return high && address - symbols[low].address < symbols[low].size ? &symbols[low] : NULL;
}

bool debug_info_has_frame(const struct debug_info *debug, uint64_t address)
{
	const struct libraries *libs = debug->libs;
	scoped_mem Dwarf_Frame *frame = NULL;
	Dwarf_Addr bias;
	Dwarf_CFI *tables = libs->dwfl_module_eh_cfi(debug->module, &bias);
	Dwarf_Op *rule;
	size_t length;

	if (libs->dwarf_cfi_addrframe(tables, address, &frame) ||
	    libs->dwarf_frame_cfa(frame, &rule, &length) || length != 1 ||
	    rule->atom != DW_OP_bregx)
		return false;
	return rule->number != DWARF_STACK_POINTER || rule->number2 != FRAMELESS_CFA;
}

struct walk {
	const struct libraries *libs;
	void (*visit)(void *context, const struct inlined *);
	void *context;
};

static void visit_inlined(const struct walk *walk, Dwarf_Die *die)
{
	const struct libraries *libs = walk->libs;
	Dwarf_Addr base, start, end;
	Dwarf_Attribute name;

	/* Code that the linker has dropped is left at address 0. */
	if (libs->dwarf_ranges(die, 0, &base, &start, &end) <= 0 || !start)
		return;

	const struct inlined inlined = {
		libs->dwarf_formstring(libs->dwarf_attr_integrate(die, DW_AT_linkage_name, &name)),
		libs->dwarf_diename(die),
		start,
	};

	if (inlined.symbol || inlined.identifier)
		walk->visit(walk->context, &inlined);
}

#define DEPTH_LIMIT 1000

static void walk_children(const struct walk *walk, Dwarf_Die *parent, int depth)
{
	Dwarf_Die die;

	if (depth > DEPTH_LIMIT || walk->libs->dwarf_child(parent, &die))
		return;
	do {
		if (walk->libs->dwarf_tag(&die) == DW_TAG_inlined_subroutine)
			visit_inlined(walk, &die);
		walk_children(walk, &die, depth + 1);
	} while (!walk->libs->dwarf_siblingof(&die, &die));
}

bool debug_info_each_inlined(const struct debug_info *debug,
			     void (*visit)(void *context, const struct inlined *), void *context)
{
	scoped(hidden_servers) __attribute__((unused)) char *servers = hide_servers();
	const struct walk walk = { debug->libs, visit, context };
	bool has_dwarf = false;
	Dwarf_Addr bias;

	for (Dwarf_Die *unit = NULL;
	     (unit = debug->libs->dwfl_module_nextcu(debug->module, unit, &bias));) {
		has_dwarf = true;
		walk_children(&walk, unit, 0);
	}
	return has_dwarf;
}
