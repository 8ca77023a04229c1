/* SPDX-License-Identifier: BSD-2-Clause */
/* names.h: the released names of what a report holds, as JSON, CSV and saved runs spell them. */
#pragma once

#include "report/report.h"

/* "not-supported" */
const char *status_name(enum status status);
/* "no-such-event"; NULL for REASON_NONE. */
const char *reason_name(enum reason reason);
/* What goes before a number in a table: "", "~" or "!". */
const char *quality_sign(enum quality quality);
/* "total", "interval" or "summary". */
const char *report_kind_name(enum report_kind kind);
/* "cpu", "core", "socket" and so on; NULL for TOPO_MACHINE. */
const char *level_name(enum topo_level level);
/* "sleep", "blocked" or "runqueue". */
const char *wait_kind_name(enum off_cpu_event kind);

/* As perf writes it: "CPU2", "S0-D0-C2", "N0". */
void place_name(enum topo_level level, const struct topo_id *place, char name[PLACE_NAME_SIZE]);

/* perf's rows give the root cgroup an empty name. Everywhere else it is "/". */
static inline const char *subject_key_name(const char *key)
{
	return *key ? key : "/";
}

static inline const char *subject_name(const struct subject *subject)
{
	return subject->target->id_key ? subject->name : subject_key_name(subject->name);
}

/* A JSON key, CSV column or Prometheus label that tells one scope from others. */
struct scope_field {
	const char *key;
	const char *text; /* NULL if the value is the number */
	uint64_t number;
};

struct scope_fields {
	struct scope_field at[4];
	size_t n;
};

/* The place first, then the subject's name, then its id and how often that was reused. */
struct scope_fields scope_fields(const struct scope *scope);

/* Its name, then its thread if it has one: "solve worker-273". The caller frees it. */
char *subject_title(const struct subject *subject);
/* For a heading: "CPU2", "bash-273", "S0 system.slice"; "" for the whole. The caller frees it. */
char *scope_title(const struct scope *scope);
