// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/csv_row.h"

#include <errno.h>

struct error *csv_split_row(const char **cursor, char separator, struct strings *cells)
{
	const char *at = *cursor, *end = at + strcspn(at, "\r\n");
	scoped_mem char *cell = mem_new(end - at + 1, char);
	bool quoted = false;
	size_t len = 0;

	for (; at <= end; at++) {
		if (at == end || (*at == separator && !quoted)) {
			vec_push(cells, str_trim(str_ndup(cell, len)));
			len = 0;
		} else if (*at != '"') {
			cell[len++] = *at;
		} else if (quoted && at[1] == '"') {
			cell[len++] = *at++;
		} else {
			quoted = !quoted;
		}
	}
	*cursor = str_after(end, "\r\n") ?: end + !!*end;
	return quoted ? error_new(EINVAL, NULL, "a quote is never closed") : NULL;
}

bool csv_row_is_blank(const struct strings *cells)
{
	vec_for_each(cell, cells)
		if (**cell)
			return false;
	return true;
}
