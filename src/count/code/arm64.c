// SPDX-License-Identifier: BSD-2-Clause
/* A64 instructions. All have four bytes, so the few that matter are told apart by a mask. */
#include "count/code/instruction.h"

#ifndef __x86_64__

#define WORD 4
#define PAGE_OFFSET 0xfffULL

/* The first row that fits decides. For takes_probe, see arch/arm64/kernel/probes/decode-insn.c. */
static const struct pattern {
	uint32_t mask, value;
	enum flow flow;
	bool takes_probe;
	int shift, bits; /* of the distance to its target, in words */
} patterns[] = {
	{ 0xfc000000, 0x14000000, FLOW_JUMP, true, 0, 26 },  /* b */
	{ 0xfc000000, 0x94000000, FLOW_CALL, true, 0, 26 },  /* bl */
	{ 0xff000010, 0x54000000, FLOW_JUMP, true, 5, 19 },  /* b.cond */
	{ 0xff000010, 0x54000010, FLOW_JUMP, false, 5, 19 }, /* bc.cond */
	{ 0x7e000000, 0x34000000, FLOW_JUMP, true, 5, 19 },  /* cbz, cbnz */
	{ 0x7e000000, 0x36000000, FLOW_JUMP, true, 5, 14 },  /* tbz, tbnz */
	{ 0xfffffc1f, 0xd65f0000, FLOW_RETURN, true },	     /* ret */
	{ 0xfffffbff, 0xd65f0bff, FLOW_RETURN, false },	     /* retaa, retab */
	{ 0xfffffc1f, 0xd61f0000, FLOW_JUMP_ANY, true },     /* br */
	{ 0xfefff800, 0xd61f0800, FLOW_JUMP_ANY, false },    /* braa and the like */
	{ 0xfffffc1f, 0xd63f0000, FLOW_CALL, true },	     /* blr */
	{ 0xfefff800, 0xd63f0800, FLOW_CALL, false },	     /* blraa and the like */
	{ 0xffffffff, 0xd503201f, FLOW_NEXT, true },	     /* nop */
	{ 0xffffff1f, 0xd503231f, FLOW_NEXT, true },	     /* paciasp and the like */
	{ 0xffffff3f, 0xd503241f, FLOW_NEXT, true },	     /* bti */
	{ 0xffe0001f, 0xd4200000, FLOW_STOP, false },	     /* brk */
	{ 0xffff0000, 0x00000000, FLOW_STOP, false },	     /* udf */
	{ 0x3f800000, 0x08000000, FLOW_STOP, false }, /* A trap would make stxr fail for ever. */
	{ 0xfe000000, 0xd4000000, FLOW_NEXT, false }, /* svc, mrs and other system ones */
	{ 0x3b000000, 0x18000000, FLOW_NEXT, false }, /* a load of a literal */
	{ 0x3b200c00, 0x19000400, FLOW_NEXT, false }, /* the steps of cpy and set */
	{ 0, 0, FLOW_NEXT, true },
};

static uint32_t word_at(const struct extent *code, size_t index)
{
	uint32_t word = 0;

	if ((index + 1) * WORD <= code->size)
		memcpy(&word, code->at + index * WORD, WORD);
	return word;
}

static int64_t signed_field(uint32_t word, int shift, int bits)
{
	return (int32_t)(word << (32 - shift - bits)) >> (32 - bits);
}

bool instruction_next(const struct libraries *libs, struct extent *code, struct instruction *ret)
{
	const struct pattern *pattern = patterns;
	uint32_t word = word_at(code, 0);

	if (code->size < WORD || code->address % WORD)
		return false;
	while ((word & pattern->mask) != pattern->value)
		pattern++;
	*ret = (struct instruction){ code->address, pattern->flow, 0, pattern->takes_probe };
	if (pattern->bits)
		ret->target =
			code->address + WORD * signed_field(word, pattern->shift, pattern->bits);
	extent_skip(code, WORD);
	return true;
}

/* The address that adr or adrp gives, or 0 for any other instruction. */
static uint64_t address_taken(const struct extent *code)
{
	uint32_t word = word_at(code, 0);
	int64_t distance = signed_field(word, 5, 19) * 4 + (word >> 29 & 3);

	if ((word & 0x1f000000) != 0x10000000)
		return 0;
	return word >> 31 ? (code->address & ~PAGE_OFFSET) + distance * (PAGE_OFFSET + 1) :
			    code->address + distance;
}

/* A stub is adrp and ldr, which may follow a bti. */
uint64_t instruction_stub_slot(const struct libraries *libs, struct extent code)
{
	if (word_at(&code, 0) == 0xd503245f)
		extent_skip(&code, WORD);

	uint64_t page = address_taken(&code);
	uint32_t load = word_at(&code, 1);

	return page && (load & 0xffc00000) == 0xf9400000 ? page + (load >> 10 & 0xfff) * 8 : 0;
}

/* The compiler may put other instructions between adrp and the add that completes the address. */
static bool adds_offset_soon(const struct extent *code, uint64_t target)
{
	uint32_t add = 0x91000000 | (target & PAGE_OFFSET) << 10 | (word_at(code, 0) & 0x1f) << 5;

	for (size_t i = 1; i < 64; i++)
		if ((word_at(code, i) & ~0x1fU) == add)
			return true;
	return false;
}

uint64_t instruction_find_reference(struct extent *code, uint64_t target)
{
	struct instruction step;

	for (struct extent here = *code; instruction_next(NULL, code, &step); here = *code) {
		uint64_t taken = address_taken(&here);

		if (step.target == target || taken == target ||
		    (taken && taken == (target & ~PAGE_OFFSET) && adds_offset_soon(&here, target)))
			return step.address;
	}
	return 0;
}

#endif
