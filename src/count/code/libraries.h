/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * libraries.h: libdw and Zydis, which only --function needs. They are loaded on first use, so that
 * no other run pays for mapping them.
 */
#pragma once

#include <elfutils/libdwfl.h>

#include "util/error.h"

/* clang-format off */
#define LIBDW_FUNCTIONS(X) \
	X(dwfl_begin) X(dwfl_end) X(dwfl_report_elf) X(dwfl_report_end) \
	X(dwfl_standard_find_debuginfo) X(dwfl_module_getsymtab) X(dwfl_module_getsym_info) \
	X(dwfl_module_eh_cfi) X(dwfl_module_nextcu) X(dwarf_cfi_addrframe) X(dwarf_frame_cfa) \
	X(dwarf_child) X(dwarf_siblingof) X(dwarf_tag) X(dwarf_diename) X(dwarf_attr_integrate) \
	X(dwarf_formstring) X(dwarf_ranges)
/* clang-format on */

#ifdef __x86_64__
#include <Zydis/Decoder.h>
#define ZYDIS_FUNCTIONS(X) X(ZydisDecoderInit) X(ZydisDecoderDecodeInstruction)
#else
#define ZYDIS_FUNCTIONS(X)
#endif

struct libraries {
#define DECLARE(name) typeof(name) *name;
	LIBDW_FUNCTIONS(DECLARE)
	ZYDIS_FUNCTIONS(DECLARE)
#undef DECLARE
};

/* They stay loaded. */
must_check struct error *libraries_load(struct libraries *libs);
