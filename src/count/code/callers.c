// SPDX-License-Identifier: BSD-2-Clause
#include "count/code/callers.h"

#include "count/code/body.h"

#define STUB_STEP 8 /* The size of a PLT stub is a multiple of this. */

/* A reference is only a guess until the function around it is decoded from its start. */
static void add_reference(const struct libraries *libs, struct location function, uint64_t address,
			  struct callers *callers)
{
	struct instruction step = {};
	struct body body;

	if (!body_around(libs, (struct location){ function.binary, address }, &body)) {
		callers->has_others = true;
		return;
	}

	bool is_own = body_has(&body, function);

	while (body.code.address <= address && instruction_next(libs, &body.code, &step))
		;
	if (step.target && step.target != function.address)
		return;
	if (step.flow != FLOW_CALL || !step.target)
		callers->has_others |= !(is_own && step.flow == FLOW_JUMP);
	/* Nothing follows a call that cannot return. */
	else if (body.code.size)
		vec_push(&callers->return_addresses, body.code.address);
}

/* @callee is a function, a PLT stub or a GOT slot. */
static void add_references(const struct libraries *libs, struct location callee,
			   struct callers *callers)
{
	vec_for_each(section, &callee.binary->sections) {
		struct extent rest = section->bytes;
		uint64_t address;

		while (section->is_code && callers->return_addresses.n <= CALLER_LIMIT &&
		       (address = instruction_find_reference(&rest, callee.address)))
			add_reference(libs, callee, address, callers);
	}
	if (callers->return_addresses.n > CALLER_LIMIT)
		callers->return_addresses.n = 0;
}

void callers_find(const struct libraries *libs, struct location function, struct callers *callers)
{
	uint32_t absolute = function.address;

	add_references(libs, function, callers);
	callers->has_others |= !callers->return_addresses.n;
	/* This finds it among the exports, the relocations, the data and the operands. */
	vec_for_each(section, &function.binary->sections)
		callers->has_others |= !!memmem(section->bytes.at, section->bytes.size, &absolute,
						sizeof(absolute));
}

/* 0 if the slot has no stub. */
static uint64_t stub_of(const struct libraries *libs, const struct binary *binary, uint64_t slot)
{
	vec_for_each(section, &binary->sections)
		for (struct extent rest = section->bytes;
		     section_is_plt(section) && rest.size >= STUB_STEP;
		     extent_skip(&rest, STUB_STEP))
			if (instruction_stub_slot(libs, rest) == slot)
				return rest.address;
	return 0;
}

void callers_find_of_import(const struct libraries *libs, struct binary *binary, const char *name,
			    struct callers *callers)
{
	uint64_t slot = binary_slot_of(binary, name);

	callers->has_others = true;
	if (slot)
		add_references(libs,
			       (struct location){ binary, stub_of(libs, binary, slot) ?: slot },
			       callers);
}
