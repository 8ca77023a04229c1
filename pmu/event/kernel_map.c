// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/kernel_map.h"

#include <errno.h>
#include <regex.h>

#include "pmu/event/csv_row.h"

enum {
	COLUMN_CPUS,
	COLUMN_VERSION,
	COLUMN_FOLDER,
	COLUMN_TYPE,
	NR_COLUMNS
};

#define PATTERN_LIMIT 200 /* bytes; the kernel's longest has 60 */
#define REPEAT_LIMIT 4
#define SPECIALS "()[]|.*+?"

/* Each + doubles what regcomp() builds, and braces and back references are worse. */
static bool is_safe_pattern(const char *pattern)
{
	size_t repeats = 0;

	for (const char *at = pattern; (at = strpbrk(at, "+*?")); at++)
		repeats++;
	return strlen(pattern) <= PATTERN_LIMIT && repeats <= REPEAT_LIMIT &&
	       !strpbrk(pattern, "{}\\^$");
}

/* Compiling every row would take a millisecond, so first compare what needs no regcomp(). */
static bool may_match(const char *pattern, const char *text)
{
	size_t plain = strcspn(pattern, SPECIALS);

	if (strchr("*?|", pattern[plain]) && pattern[plain])
		return true;
	return !strncasecmp(pattern, text, plain);
}

static bool matches_whole(const char *pattern, const char *text)
{
	regmatch_t match;
	regex_t regex;
	bool found;

	if (!strpbrk(pattern, SPECIALS))
		return !strcasecmp(pattern, text);
	if (!may_match(pattern, text) || !is_safe_pattern(pattern) ||
	    regcomp(&regex, pattern, REG_EXTENDED | REG_ICASE))
		return false;
	found = !regexec(&regex, text, 1, &match, 0) && !match.rm_so && !text[match.rm_eo];
	regfree(&regex);
	return found;
}

/* Whether the pattern has a fourth part. A dash within brackets is a range. */
static bool names_stepping(const char *pattern)
{
	int dashes = 0, depth = 0;

	for (; *pattern; pattern++) {
		depth += (*pattern == '[') - (*pattern == ']');
		dashes += *pattern == '-' && !depth;
	}
	return dashes >= 3;
}

static bool x86_matches(const char *pattern, const struct machine *machine,
			const struct core_model *model)
{
	const char *vendor = model->vendor == VENDOR_AMD ? "AuthenticAMD" : "GenuineIntel";
	scoped_mem char *id = str_fmt("%s-%u-%X-", vendor, model->family, model->model);

	/* The stepping is slow to read, and few rows need it. */
	if (!names_stepping(pattern))
		id[strlen(id) - 1] = '\0';
	else if (!strncasecmp(pattern, id, strlen(id)) || strcspn(pattern, SPECIALS) < strlen(id))
		str_replace(&id, str_fmt("%s%X", id, machine_stepping(machine)));
	return matches_whole(pattern, id);
}

/* As for the design itself, the PMU's name outranks a MIDR that is absent or a licensee's own. */
static uint64_t midr_of(const struct core_model *model)
{
	const struct core_design *design = model->design;
	unsigned int implementer = midr_implementer(model->midr), part = midr_part(model->midr);

	if (!design)
		return model->midr;
	for (size_t i = 0; i < ARRAY_SIZE(design->models); i++)
		if (implementer == design->family && part == design->models[i])
			return model->midr;
	return (uint64_t)design->family << 24 | 0xf0000 | (uint64_t)design->models[0] << 4;
}

/* A MIDR stands for its own revision and all later ones. */
static bool arm_matches(const char *text, const struct core_model *model)
{
	uint64_t listed, midr = midr_of(model);

	return str_to_u64(text, 0, &listed) && (listed & ~MIDR_VERSION) == (midr & ~MIDR_VERSION) &&
	       (midr & MIDR_VERSION) >= (listed & MIDR_VERSION);
}

static bool model_matches(const char *cpus, const struct machine *machine,
			  const struct core_model *model)
{
	if (model->vendor == VENDOR_ARM)
		return arm_matches(cpus, model);
	return model->vendor != VENDOR_OTHER && x86_matches(cpus, machine, model);
}

bool cpu_id_matches(const char *cpus, const struct machine *machine, const struct pmu *core)
{
	struct core_model model = machine_core_model(machine, core);

	return model_matches(cpus, machine, &model);
}

bool pmu_id_matches(const char *pattern, const struct machine *machine, const struct pmu *pmu)
{
	scoped_mem char *id = machine_pmu_file(machine, pmu, "identifier");

	return id && matches_whole(pattern, id);
}

/* 4 for "Zen 4" and for "amdzen4", 1 for "Zen", and 0 for any other name. */
static long zen_generation(const char *name)
{
	const char *zen = name ? strcasestr(name, "zen") : NULL;

	return zen ? strtol(zen + strlen("zen"), NULL, 10) ?: 1 : 0;
}

const char *kernel_map_find(const struct kernel_map *map, const struct machine *machine,
			    const struct pmu *core)
{
	struct core_model model = machine_core_model(machine, core);
	long generation = model.vendor == VENDOR_AMD ? zen_generation(model.name) : 0;

	/*
	 * AMD's last row for a family takes all of its models, so Linux 6.1 would give Zen 4 the
	 * codes of Zen 3. Where the design is known, it chooses the folder.
	 */
	vec_for_each(row, map) {
		bool is_zen = generation && zen_generation(row->folder);

		if (is_zen ? zen_generation(row->folder) == generation :
			     model_matches(row->cpus, machine, &model))
			return row->folder;
	}
	return NULL;
}

static bool is_balanced(const char *pattern)
{
	int depth = 0;

	for (; *pattern && depth >= 0; pattern++)
		depth += !!strchr("([", *pattern) - !!strchr(")]", *pattern);
	return !depth;
}

static struct error *add_row(struct strings *cells, struct kernel_map *map)
{
	const char *cpus = cells->at[COLUMN_CPUS], *folder;

	if (cells->n < NR_COLUMNS || !*cells->at[COLUMN_FOLDER] ||
	    !strcasestr(cells->at[COLUMN_TYPE], "core"))
		return error_new(EINVAL, NULL, "the row is not MODEL,VERSION,FOLDER,core");
	if (!*cpus || !is_safe_pattern(cpus) || !is_balanced(cpus))
		return error_new(EINVAL, NULL, "'%.64s' is not a pattern of CPU models", cpus);
	folder = cells->at[COLUMN_FOLDER];
	if (*folder == '/' || strstr(folder, ".."))
		return error_new(EINVAL, NULL, "'%.64s' is not a folder beside the mapfile",
				 folder);
	vec_push(map, (struct kernel_map_row){ take_ptr(&cells->at[COLUMN_CPUS]),
					       take_ptr(&cells->at[COLUMN_FOLDER]) });
	return NULL;
}

struct error *kernel_map_parse(const char *text, struct kernel_map *map)
{
	for (size_t line = 1; *text; line++) {
		scoped(strings) struct strings cells = {};
		bool is_comment = text[strspn(text, "\" \t")] == '#';
		struct error *err = csv_split_row(&text, csv_separator(text), &cells);

		if (is_comment) {
			error_free(err);
			continue;
		}
		if (!err && !csv_row_is_blank(&cells) &&
		    strcasecmp(cells.at[0], "Family-model") != 0)
			err = add_row(&cells, map);
		TRY(error_prefix(err, "line %zu", line));
	}
	return map->n ? NULL : error_new(EINVAL, NULL, "line 1: the file has no rows");
}

void drop_kernel_map(struct kernel_map *map)
{
	vec_for_each(row, map) {
		free(row->cpus);
		free(row->folder);
	}
	vec_deinit(map);
}
