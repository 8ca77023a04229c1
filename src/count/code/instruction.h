/* SPDX-License-Identifier: BSD-2-Clause */
/* instruction.h: what hstat must know of this machine's code. x86.c or arm64.c provides it. */
#pragma once

#include "count/code/binary.h"
#include "count/code/libraries.h"

/* FRAMELESS_CFA is the distance from the stack pointer to DWARF's CFA on entry to a function. */
#if defined(__x86_64__)
#define INSTRUCTION_SET EM_X86_64
#define RELATIVE_RELOCATION R_X86_64_RELATIVE
#define DWARF_STACK_POINTER 7
#define FRAMELESS_CFA 8
#else
#define INSTRUCTION_SET EM_AARCH64
#define RELATIVE_RELOCATION R_AARCH64_RELATIVE
#define DWARF_STACK_POINTER 31
#define FRAMELESS_CFA 0
#endif

enum flow {
	FLOW_NEXT,
	FLOW_CALL,
	FLOW_RETURN,
	FLOW_JUMP,	/* to its target, always or on a condition */
	FLOW_JUMP_SLOT, /* to the address that is stored at its target */
	FLOW_JUMP_ANY,	/* to an address that it works out: a switch, or a tail call by pointer */
	FLOW_STOP,	/* It traps, or a probe after it would change what it does. */
};

struct instruction {
	uint64_t address;
	enum flow flow;
	uint64_t target; /* 0 if it has none */
	bool takes_probe;
};

/* Decode the first instruction of @code, and drop it from there. False if it is not valid. */
bool instruction_next(const struct libraries *libs, struct extent *code, struct instruction *ret);

/* The GOT slot through which the PLT stub at the start of @code jumps, or 0. */
uint64_t instruction_stub_slot(const struct libraries *libs, struct extent code);

/*
 * Find the next place in @code that may refer to @target by its distance, and drop all up to there.
 * Gives an address within that instruction, or 0 at the end. It decodes nothing, so it is fast
 * enough for a whole file, and is sometimes wrong.
 */
uint64_t instruction_find_reference(struct extent *code, uint64_t target);

static inline void extent_skip(struct extent *extent, uint64_t n)
{
	*extent = (struct extent){ extent->at + n, extent->address + n, extent->size - n };
}
