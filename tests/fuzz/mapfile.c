// SPDX-License-Identifier: BSD-2-Clause
/* Intel's mapfile.csv. An error must name its line. */
#include <assert.h>

#include "pmu/event/mapfile.h"
#include "tests/unit/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct core_model model = { .vendor = VENDOR_INTEL, .family = 6, .model = 0x97 };
	scoped_mem char *text = fuzz_text(data, size);
	scoped(map_rows) struct map_rows rows = {};
	struct error *err = mapfile_parse(text, &model, &rows);

	assert(!err || str_after(err->cause, "line "));
	error_free(err);
	vec_for_each(row, &rows)
		assert(*row->file != '/');
	return 0;
}
