// SPDX-License-Identifier: BSD-2-Clause
/* x86-64 instructions, through Zydis. */
#include "count/code/instruction.h"

#ifdef __x86_64__

/*
 * The kernel refuses the lock prefix and four of the segment prefixes. It looks up a VEX or EVEX
 * opcode as if it had no such prefix, so it refuses some, and takes others for jumps, which it then
 * emulates: see branch_setup_xol_ops() in arch/x86/kernel/uprobes.c.
 */
static bool takes_probe(const ZydisDecodedInstruction *decoded)
{
	static const uint8_t refused[] = { 0xf0, 0x26, 0x2e, 0x36, 0x3e };

	for (size_t i = 0; i < decoded->raw.prefix_count; i++)
		if (memchr(refused, decoded->raw.prefixes[i].value, sizeof(refused)))
			return false;
	return decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
	       decoded->meta.category != ZYDIS_CATEGORY_SYSCALL;
}

static enum flow flow_of_jump(const ZydisDecodedInstruction *decoded)
{
	if (decoded->raw.imm[0].is_relative)
		return FLOW_JUMP;
	return decoded->attributes & ZYDIS_ATTRIB_IS_RELATIVE ? FLOW_JUMP_SLOT : FLOW_JUMP_ANY;
}

static enum flow flow_of(const ZydisDecodedInstruction *decoded)
{
	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_CALL:
		return FLOW_CALL;
	case ZYDIS_MNEMONIC_RET:
		return FLOW_RETURN;
	case ZYDIS_MNEMONIC_JMP:
		return flow_of_jump(decoded);
	case ZYDIS_MNEMONIC_HLT:
	case ZYDIS_MNEMONIC_INT:
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_UD2:
		return FLOW_STOP;
	default:
		return decoded->raw.imm[0].is_relative ? FLOW_JUMP : FLOW_NEXT;
	}
}

bool instruction_next(const struct libraries *libs, struct extent *code, struct instruction *ret)
{
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;

	libs->ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (!code->size || ZYAN_FAILED(libs->ZydisDecoderDecodeInstruction(&decoder, NULL, code->at,
									   code->size, &decoded)))
		return false;
	*ret = (struct instruction){ code->address, flow_of(&decoded) };
	ret->takes_probe = ret->flow != FLOW_STOP && takes_probe(&decoded);
	extent_skip(code, decoded.length);
	if (decoded.raw.imm[0].is_relative)
		ret->target = code->address + decoded.raw.imm[0].value.s;
	else if (decoded.attributes & ZYDIS_ATTRIB_IS_RELATIVE)
		ret->target = code->address + decoded.raw.disp.value;
	return true;
}

/* The jump may follow an endbr64. */
uint64_t instruction_stub_slot(const struct libraries *libs, struct extent code)
{
	struct instruction step;

	for (int i = 0; i < 2 && instruction_next(libs, &code, &step); i++)
		if (step.flow != FLOW_NEXT)
			return step.flow == FLOW_JUMP_SLOT ? step.target : 0;
	return 0;
}

/* Calls, jumps and lea end with their distance. Only a jump can have it in one byte. */
uint64_t instruction_find_reference(struct extent *code, uint64_t target)
{
	for (int32_t distance; code->size >= sizeof(distance);) {
		const uint8_t *at = code->at;
		bool is_short_jump = at[0] == 0xeb || (at[0] & 0xf0) == 0x70;
		uint64_t here = code->address;

		memcpy(&distance, at, sizeof(distance));
		extent_skip(code, 1);
		if (here + sizeof(distance) + distance == target ||
		    (is_short_jump && here + 2 + (int8_t)at[1] == target))
			return here;
	}
	return 0;
}

#endif
