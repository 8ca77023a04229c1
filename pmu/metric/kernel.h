/* SPDX-License-Identifier: BSD-2-Clause */
/* kernel.h: metrics in perf's format, from the kernel's tables or from a user's file. */
#pragma once

#include "pmu/metric/definition.h"
#include "pmu/metric/member.h"

/* Fill @def from an entry that has a MetricExpr. @table keeps the strings. */
must_check struct error *kernel_entry_read(struct json_object *entry, struct metric_table *table,
					   struct definition *def);

/* Add the metric of an entry in the kernel's @file, and its node of hstat's top-down tree. */
must_check struct error *kernel_metric_add(struct json_object *entry, const char *file,
					   struct metric_table *table);

/* The name in hstat's top-down tree of a vendor's node; @name itself if it has no other. */
const char *kernel_node_name(const char *name);

/* An event as a formula of perf's writes it. */
struct kernel_operand {
	char *event;	 /* in the syntax of -e, with cpu/ for the formula's own core PMU */
	bool is_latency; /* it stands for the retire latency of @event, which is a bare name */
	bool is_tsc;
};

/* The caller frees the event. */
struct kernel_operand kernel_operand_parse(const char *word, const struct definition *def);
