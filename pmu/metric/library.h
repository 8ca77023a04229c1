/* SPDX-License-Identifier: BSD-2-Clause */
/* library.h: all the definitions that hold on one machine. Each part is read when first needed. */
#pragma once

#include "pmu/metric/definition.h"

/* What the library keeps for one core PMU, or with a NULL pmu for the whole machine. */
struct library_core {
	const struct pmu *pmu;
	const struct core_type *type; /* only while a metric is bound for one of the PMU's types */
	const char *design;	      /* its name; may be NULL */
	enum topdown_family topdown;
	const char *unit; /* of those entries in perf's format that are for it alone */
	struct metric_table vendor;
	bool vendor_read;
	double constants[NR_CONSTANTS];
	bool constant_read[NR_CONSTANTS];
};

struct library {
	const struct machine *machine;
	struct catalog *catalog;
	struct metric_table user, builtin;
	VEC(struct library_core) cores;
	struct library_core whole;
	size_t parsed;	     /* terms, in all bindings so far */
	bool without_vendor; /* do not fall back on the vendor's data */
	bool on_cpus, on_all_cpus;
};

/* Fill builtin and cores, unless that is done. */
void library_open(struct library *library);
void library_deinit(struct library *library);

/* Fill core->vendor, which stays empty if there is no data for the core type. */
must_check struct error *library_read_vendor(struct library *library, struct library_core *core);

/* The metric that @name means, of the files read so far; NULL if there is none. */
const struct definition *library_find(const struct library *library, const char *name,
				      bool with_vendor);

/* Whether @def is written for some of this PMU's core types, and not for all. */
bool library_divides(const struct library *library, const struct library_core *core,
		     const struct definition *def);
/* Whether @def is written for this core type. */
bool library_applies(const struct library *library, const struct library_core *core,
		     const struct definition *def);

/* NaN if it is not known. */
double library_constant(const struct library *library, struct library_core *core,
			const struct constant *constant);
