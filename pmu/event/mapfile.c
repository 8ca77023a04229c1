// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/mapfile.h"

#include <errno.h>

#include "pmu/event/csv_row.h"

enum mapfile_column {
	COLUMN_MODEL,
	COLUMN_FILE,
	COLUMN_KIND,
	COLUMN_ROLE, /* optional: mapfiles from before hybrid chips lack it */
	NR_COLUMNS
};

static const char *const column_names[NR_COLUMNS] = { "Family-model", "Filename", "EventType",
						      "Core Role Name" };

static const struct {
	const char *name;
	enum map_kind kind;
	bool needs_role;
} kinds[] = {
	{ "core", MAP_CORE },	    { "hybridcore", MAP_CORE, true },
	{ "uncore", MAP_UNCORE },   { "uncore experimental", MAP_UNCORE },
	{ "metrics", MAP_METRICS },
};

static struct error *read_header(const struct strings *cells, size_t positions[NR_COLUMNS])
{
	for (int column = 0; column < NR_COLUMNS; column++) {
		positions[column] = NO_INDEX;
		for (size_t i = 0; i < cells->n; i++)
			if (!strcasecmp(cells->at[i], column_names[column]))
				positions[column] = i;
		if (positions[column] == NO_INDEX && column != COLUMN_ROLE)
			return error_new(EINVAL, "it must be the mapfile.csv of Intel's perfmon",
					 "the header has no column '%s'", column_names[column]);
	}
	return NULL;
}

/* "4" or "[01234]" as a set of bits; 0 if it is neither. */
static uint16_t parse_steppings(const char *text)
{
	size_t len = strlen(text);
	bool bracketed = len > 2 && *text == '[' && text[len - 1] == ']';
	uint16_t steppings = 0;

	if (!bracketed && len != 1)
		return 0;
	for (size_t i = bracketed; i < len - bracketed; i++) {
		uint64_t stepping;

		if (!str_to_u64((char[]){ text[i], '\0' }, 16, &stepping))
			return 0;
		steppings |= 1U << stepping;
	}
	return steppings;
}

/* GenuineIntel-FAMILY-MODEL[-STEPPINGS], with the family in decimal and the model in hex. */
static struct error *match_model(const char *key, const struct core_model *cpu, uint16_t *steppings,
				 bool *matches)
{
	scoped(strings) struct strings parts = {};
	scoped_mem char *shown = NULL;
	uint64_t family, model;

	strings_split(&parts, key, '-');
	*steppings = parts.n == 4 ? parse_steppings(parts.at[3]) : 0;
	if ((parts.n != 3 && !*steppings) || strcasecmp(parts.at[0], "GenuineIntel") != 0 ||
	    !str_to_u64(parts.at[1], 10, &family) || !str_to_u64(parts.at[2], 16, &model)) {
		shown = str_excerpt(key);
		return error_new(EINVAL, NULL, "'%s' is not a CPU model like GenuineIntel-6-97",
				 shown);
	}
	*matches = cpu->vendor == VENDOR_INTEL && family == cpu->family && model == cpu->model;
	return NULL;
}

static const char *pmu_of_role(const char *role)
{
	for (int i = INTEL_NO_ROLE + 1; i < NR_INTEL_ROLES; i++)
		if (!strcasecmp(role, intel_roles[i].mapfile))
			return intel_roles[i].pmu;
	return NULL;
}

static struct error *read_row(const struct strings *cells, const size_t positions[NR_COLUMNS],
			      const struct core_model *model, struct map_rows *rows)
{
	const char *values[NR_COLUMNS];
	struct map_row row = {};
	bool matches = false;

	for (int column = 0; column < NR_COLUMNS; column++) {
		values[column] = positions[column] < cells->n ? cells->at[positions[column]] : "";
		if (!*values[column] && column != COLUMN_ROLE)
			return error_new(EINVAL, NULL, "the row has no %s", column_names[column]);
	}
	TRY(match_model(values[COLUMN_MODEL], model, &row.steppings, &matches));
	row.pmu = pmu_of_role(values[COLUMN_ROLE]);
	if (!matches)
		return NULL;
	/* Skipping the row would make that core type's events look unsupported. */
	if (*values[COLUMN_ROLE] && !row.pmu)
		return error_new(EINVAL, "hstat knows Core, Atom and LowPower_Atom",
				 "'%.64s' is not a core role", values[COLUMN_ROLE]);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (strcasecmp(values[COLUMN_KIND], kinds[i].name) != 0)
			continue;
		if (kinds[i].needs_role && !row.pmu)
			return error_new(EINVAL, NULL, "the row has no %s",
					 column_names[COLUMN_ROLE]);
		row.kind = kinds[i].kind;
		row.file = str_dup(values[COLUMN_FILE] + strspn(values[COLUMN_FILE], "/"));
		vec_push(rows, row);
		return NULL;
	}
	/* Other kinds of file are of no use here, but a core type's list must not get lost. */
	if (row.pmu && str_ends_with(values[COLUMN_FILE], "_core.json"))
		return error_new(EINVAL, "a core type's list is 'hybridcore'",
				 "'%.64s' is not an EventType", values[COLUMN_KIND]);
	return NULL;
}

struct error *mapfile_parse(const char *text, const struct core_model *model, struct map_rows *rows)
{
	char separator = csv_separator(text);
	size_t positions[NR_COLUMNS] = {};
	bool has_header = false;

	for (size_t line = 1; *text; line++) {
		scoped(strings) struct strings cells = {};
		struct error *err = csv_split_row(&text, separator, &cells);

		if (!err && csv_row_is_blank(&cells))
			continue;
		if (!err)
			err = has_header ? read_row(&cells, positions, model, rows) :
					   read_header(&cells, positions);
		TRY(error_prefix(err, "line %zu", line));
		has_header = true;
	}
	return has_header ? NULL : error_new(EINVAL, NULL, "line 1: the file is empty");
}

void drop_map_rows(struct map_rows *rows)
{
	vec_for_each(row, rows)
		free(row->file);
	vec_deinit(rows);
}
