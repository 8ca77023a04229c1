/* SPDX-License-Identifier: BSD-2-Clause */
/* definition.h: metrics as they are written down, and tables that hold them by name. */
#pragma once

#include "pmu/metric/constant.h"
#include "pmu/metric/expr.h"
#include "pmu/metric/metric.h"
#include "util/lookup.h"

#define METRIC_FILE_LIMIT (16 << 20) /* bytes; Intel's largest has under a million */
#define REFERENCE_LIMIT 64	     /* the longest chain of metrics that refer to one another */
#define DEFINITION_LIMIT 10000	     /* in one table; Intel's largest file has a few hundred */
#define ALIAS_LIMIT 1000	     /* in one definition */
#define METRIC_TEXT_LIMIT 256	     /* bytes in a name or a unit */

/* Before a name, it asks for the vendor's metric or group in place of a built-in one. */
#define VENDOR_PREFIX "vendor:"

enum author {
	AUTHOR_HSTAT,
	AUTHOR_USER,
	AUTHOR_INTEL,
	AUTHOR_KERNEL, /* in perf's format, be it from the kernel's tables or a user's file */
};

/* Intel's formulas name their events and constants by letters. */
struct intel_alias {
	const char *name;
	const char *text; /* what it stands for, as an expression; NULL if counting cannot tell */
	const char *why_not; /* without a text */
	bool latency;	     /* an event's retire latency, which most formulas can do without */
};

/*
 * Several definitions may share a name. A core type uses the first that applies to it and whose
 * events it has.
 */
struct definition {
	const char *name;
	const char *text;
	const char *unit, *description; /* may be NULL */
	const char *groups;		/* separated by ; and may be NULL */
	enum metric_style style;
	const char *row; /* of a built-in ratio: the generic event beside which it prints */
	int level;	 /* in the top-down tree */
	const char *parent;
	unsigned int families; /* a mask of enum topdown_family; 0 for any */
	const char *pmu;       /* as --cputype names it; NULL for any */
	const char *needs;     /* what to say when an event is missing, in place of its name */
	bool optional;	       /* a group leaves it out where no core type can give it */

	double scale;	       /* of its value when shown; perf's formulas refer to it unscaled */
	const char *threshold; /* in the same dialect; may be NULL */
	const char *core_unit; /* the Intel core PMU that it is for, as the kernel names it */
	enum metric_grouping grouping;
	bool is_share;
	bool is_estimate; /* however exact its events are */
	bool is_renamed;  /* it is a copy of a vendor's node, under hstat's name for that */

	enum author author;
	const char *location; /* its file and position there; NULL if it is built in */
	VEC(struct intel_alias) aliases;
	size_t next; /* the index of the next with this name in its table */
};

/* Each ends with a definition that has no name. */
extern const struct definition general_definitions[], topdown_definitions[],
	utilization_definitions[];

static inline bool definition_is_core_specific(const struct definition *def)
{
	return def->families || def->pmu || def->core_unit;
}

static inline double definition_scale(const struct definition *def)
{
	return def->scale != 0 ? def->scale : 1;
}

/* A built-in definition whose name starts with _ is only used by others, and is never shown. */
static inline bool definition_is_helper(const struct definition *def)
{
	return def->author == AUTHOR_HSTAT && *def->name == '_';
}

/* No event starts with tma_, so a formula can name these before the vendor's data is read. */
static inline bool name_is_topdown(const char *name)
{
	return !strncasecmp(name, "tma_", 4);
}

/* The name after VENDOR_PREFIX, or NULL if it has none. */
static inline const char *vendors_name(const char *name)
{
	return strncasecmp(name, VENDOR_PREFIX, strlen(VENDOR_PREFIX)) ?
		       NULL :
		       name + strlen(VENDOR_PREFIX);
}

static inline enum dialect definition_dialect(const struct definition *def)
{
	if (def->author == AUTHOR_KERNEL)
		return DIALECT_PERF;
	return def->author == AUTHOR_INTEL ? DIALECT_INTEL : DIALECT_HSTAT;
}

/* Give @formula its name, unit, style and place in the top-down tree. */
void formula_describe(struct formula *formula, const struct definition *def);

/* NULL if it has none of that name. */
const struct intel_alias *definition_alias(const struct definition *def, const char *name);
/* The error for a name in its text that is no alias. */
must_check struct error *definition_no_alias(const struct definition *def,
					     const struct expr_term *term);

/* Append all of its groups: those that it lists, and those of its place in the top-down tree. */
void definition_groups(const struct definition *def, struct strings *groups);
/* Whether @name, in any letter case, is one of them. */
bool definition_in_group(const struct definition *def, const char *name);

/*
 * A name in lower case, as a lookup key. It has room for one byte past the limit, so a name that is
 * too long matches no other.
 */
struct name_key {
	char text[METRIC_TEXT_LIMIT + 1];
	size_t len;
};

struct name_key name_key(const char *name);

/* Definitions by name. All zero is empty. */
struct metric_table {
	VEC_FIELDS(struct definition);
	struct lookup first; /* by name in lower case */
	struct strings texts;
};

/* Takes the aliases. The strings must be static, or kept by metric_table_keep(). */
void metric_table_add(struct metric_table *table, const struct definition *def);
/* Own @text, which may be NULL, for as long as the table lives. */
const char *metric_table_keep(struct metric_table *table, char *text);
/* The first definition with @name in any letter case, and the one after @def; or NULL. */
const struct definition *metric_table_find(const struct metric_table *table, const char *name);
const struct definition *metric_table_next(const struct metric_table *table,
					   const struct definition *def);
void metric_table_deinit(struct metric_table *table);
