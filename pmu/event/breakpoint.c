// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/breakpoint.h"

#include <ctype.h>
#include <errno.h>
#include <linux/hw_breakpoint.h>

#define HINT "write mem:ADDRESS[/LENGTH][:rwx], as in mem:0x1000/8:w"

/* x86 wants the size of a long for an instruction; other CPUs, the instruction's own. */
#if defined(__x86_64__) || defined(__i386__)
#define INSTRUCTION_LENGTH sizeof(long)
#else
#define INSTRUCTION_LENGTH HW_BREAKPOINT_LEN_4
#endif

static bool parse_access(const char *letters, uint32_t *ret)
{
	uint32_t access = 0;

	for (; *letters; letters++) {
		int letter = tolower((unsigned char)*letters);
		uint32_t bit = letter == 'r' ? HW_BREAKPOINT_R :
			       letter == 'w' ? HW_BREAKPOINT_W :
			       letter == 'x' ? HW_BREAKPOINT_X :
					       0;

		if (!bit || access & bit)
			return false;
		access |= bit;
	}
	*ret = access;
	return access;
}

struct error *breakpoint_parse(const char *text, struct event_code *ret)
{
	struct event_code code = { .type = PERF_TYPE_BREAKPOINT, .bp_type = HW_BREAKPOINT_RW };
	scoped_mem char *copy = str_dup(text);
	char *access = copy, *length = strsep(&access, ":"), *address = strsep(&length, "/");

	if (!str_to_u64(address, 0, &code.config1))
		return error_new(EINVAL, HINT, "'%s' is not an address", address);
	if (access && !parse_access(access, &code.bp_type))
		return error_new(EINVAL, HINT, "'%s' is not a kind of access", access);
	code.config2 = code.bp_type == HW_BREAKPOINT_X ? INSTRUCTION_LENGTH : HW_BREAKPOINT_LEN_4;
	if (length && (!str_to_u64(length, 0, &code.config2) || !code.config2))
		return error_new(EINVAL, HINT, "'%s' is not a length", length);
	*ret = code;
	return NULL;
}
