/* SPDX-License-Identifier: BSD-2-Clause */
/* mapfile.h: Intel's mapfile.csv, which says which lists are for which CPU. Opens no file. */
#pragma once

#include "pmu/machine/machine.h"

enum map_kind {
	MAP_CORE,
	MAP_UNCORE,
	MAP_METRICS
};

struct map_row {
	enum map_kind kind;
	char *file;	    /* relative to the mapfile's folder */
	const char *pmu;    /* the core PMU of a hybrid chip that it is for, or NULL */
	uint16_t steppings; /* a bit for each that it is for; 0 for all */
};

struct map_rows {
	VEC_FIELDS(struct map_row);
};

/* Check all of @text, and append the rows for @model. An error starts with the line's number. */
must_check struct error *mapfile_parse(const char *text, const struct core_model *model,
				       struct map_rows *rows);
void drop_map_rows(struct map_rows *rows);
