// SPDX-License-Identifier: BSD-2-Clause
#include "count/code/body.h"

bool body_around(const struct libraries *libs, struct location location, struct body *ret)
{
	struct binary *binary = location.binary;
	const struct symbol *symbol =
		debug_info_symbol_at(debug_info_of(binary, libs), location.address);
	struct extent code = symbol ? binary_code_at(binary, symbol->address) :
				      binary_unwind_range(binary, location.address);
	struct instruction step;

	if (!code.size || (symbol && symbol->size > code.size))
		return false;
	if (symbol)
		code.size = symbol->size;
	*ret = (struct body){ binary, code };
	while (code.size)
		if (!instruction_next(libs, &code, &step))
			return false;
	return true;
}

uint64_t first_probe_from(const struct libraries *libs, struct location location)
{
	struct extent code = binary_code_at(location.binary, location.address);
	struct instruction step;

	while (instruction_next(libs, &code, &step)) {
		if (step.takes_probe)
			return step.address;
		if (step.flow != FLOW_NEXT)
			break;
	}
	return 0;
}
