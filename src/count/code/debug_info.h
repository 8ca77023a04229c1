/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * debug_info.h: a binary's symbols, frames and inlined code, through libdw. They come from the file
 * itself, or from the debug file that its build id or its debug link names.
 */
#pragma once

#include "count/code/binary.h"
#include "count/code/libraries.h"

struct debug_info {
	const struct libraries *libs;
	char *search_path;
	Dwfl_Callbacks callbacks;
	Dwfl *session;
	Dwfl_Module *module;	/* NULL if libdw cannot read the file */
	struct symbols symbols; /* of functions, by address */
	bool is_stripped;	/* The symbols are only those that it exports. */
};

/* Reads it on first use. Whoever frees @binary calls debug_info_free() first. */
const struct debug_info *debug_info_of(struct binary *binary, const struct libraries *libs);
void debug_info_free(struct debug_info *debug);

/* The last of the symbols that start at or before @address, if it reaches that far; else NULL. */
const struct symbol *debug_info_symbol_at(const struct debug_info *debug, uint64_t address);

/* Whether the function is known to have more than its return address on the stack there. */
bool debug_info_has_frame(const struct debug_info *debug, uint64_t address);

/* One place where a function was inlined. Only one of its two names may be known. */
struct inlined {
	const char *symbol;	/* mangled; NULL for C, and for some local functions of C++ */
	const char *identifier; /* without its namespace or class */
	uint64_t address;
};

/* Visit each. False if there is no DWARF to tell. */
bool debug_info_each_inlined(const struct debug_info *debug,
			     void (*visit)(void *context, const struct inlined *), void *context);
