// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/metric/kernel.h"

#include <errno.h>

#include "pmu/event/vendor_event.h"

#define LEVEL_LIMIT 9

/* What Intel's small cores, AMD and Arm call the nodes of levels 1 and 2. */
static const struct {
	const char *node, *names[3];
} node_names[] = {
	{ "tma_retiring", { "retiring" } },
	{ "tma_bad_speculation", { "bad_speculation" } },
	{ "tma_frontend_bound", { "frontend_bound" } },
	{ "tma_backend_bound", { "backend_bound" } },
	{ "tma_smt_contention", { "smt_contention" } },
	{ "tma_light_operations", { "retiring_fastpath", "retiring_from_fastpath" } },
	{ "tma_heavy_operations", { "retiring_microcode", "retiring_from_microcode" } },
	{ "tma_branch_mispredicts",
	  { "bad_speculation_mispredicts", "bad_speculation_from_mispredicts" } },
	{ "tma_machine_clears",
	  { "bad_speculation_pipeline_restarts", "bad_speculation_from_pipeline_restarts" } },
	{ "tma_fetch_latency",
	  { "tma_ifetch_latency", "frontend_bound_latency", "frontend_bound_by_latency" } },
	{ "tma_fetch_bandwidth",
	  { "tma_ifetch_bandwidth", "frontend_bound_bandwidth", "frontend_bound_by_bandwidth" } },
	{ "tma_memory_bound", { "backend_bound_memory", "backend_bound_by_memory" } },
	{ "tma_core_bound", { "backend_bound_cpu", "backend_bound_by_cpu" } },
};

static const struct {
	const char *name;
	enum metric_grouping grouping;
} constraints[] = {
	{ "NO_GROUP_EVENTS", GROUP_NEVER },
	{ "NO_GROUP_EVENTS_NMI", GROUP_WITHOUT_WATCHDOG },
	{ "NO_NMI_WATCHDOG", GROUP_WITHOUT_WATCHDOG },
	{ "NO_THRESHOLD_AND_NMI", GROUP_WITHOUT_WATCHDOG },
	{ "NO_GROUP_EVENTS_SMT", GROUP_WITHOUT_SMT },
};

/*
 * These formulas take RAPL's events for Intel's raw registers, in steps of 61 and 15.6 microjoules.
 * The kernel gives steps of 2^-32 joules.
 */
static const char *const corrections[][2] = {
	{ "power@energy\\-pkg@ * 61", "power@energy\\-pkg@ * 1e6 / 4294967296" },
	{ "15.6 * power@energy\\-ram@", "power@energy\\-ram@ * 1e6 / 4294967296" },
};

const char *kernel_node_name(const char *name)
{
	/* Nearly all of Intel's several hundred names stop here. */
	if (name_is_topdown(name) && !str_after(name, "tma_ifetch_"))
		return name;
	for (size_t i = 0; i < ARRAY_SIZE(node_names); i++)
		for (size_t j = 0; j < ARRAY_SIZE(node_names[i].names); j++)
			if (str_equal(name, node_names[i].names[j]))
				return node_names[i].node;
	return name;
}

static char *corrected(const char *formula)
{
	char *text = str_dup(formula);

	for (size_t i = 0; i < ARRAY_SIZE(corrections); i++) {
		const char *at = strstr(text, corrections[i][0]);

		if (at)
			str_replace(&text,
				    str_fmt("%.*s%s%s", (int)(at - text), text, corrections[i][1],
					    at + strlen(corrections[i][0])));
	}
	return text;
}

/* Only its groups say where a metric stands: TopdownL3 and tma_memory_bound_group, for example. */
static void place_in_tree(struct definition *def, struct metric_table *table)
{
	scoped(strings) struct strings groups = {};
	bool is_percent = *def->unit == '%' || str_after(def->unit, "percent");
	const char *parent = NULL;
	int level = 0;

	if (def->groups && (strstr(def->groups, "Topdown") || strstr(def->groups, "Pipeline")))
		strings_split(&groups, def->groups, ';');
	vec_for_each(group, &groups) {
		const char *number = str_after(*group, "TopdownL");

		def->is_share |= is_percent &&
				 (str_after(*group, "Topdown") || str_after(*group, "PipelineL"));
		if (number)
			str_to_int(number, 1, LEVEL_LIMIT, &level);
		if (name_is_topdown(*group) && str_ends_with(*group, "_group") &&
		    !str_after(*group, "tma_L"))
			parent = metric_table_keep(
				table, str_ndup(*group, strlen(*group) - strlen("_group")));
	}
	if (!name_is_topdown(def->name) || kernel_node_name(def->name) != def->name ||
	    (level > 1) != !!parent)
		return;
	def->level = level;
	def->parent = parent ? kernel_node_name(parent) : NULL;
}

/* A metric that overrides a standard one of Arm's has no name of its own. */
static struct error *read_name(struct json_object *entry, const char **ret)
{
	bool overrides = !json_object_object_get(entry, "MetricName") &&
			 json_object_object_get(entry, "ArchStdEvent");
	const char *key = overrides ? "ArchStdEvent" : "MetricName";

	TRY(member_required(entry, key, METRIC_TEXT_LIMIT - strlen(VENDOR_PREFIX), ret));
	return **ret ? NULL : error_new(EBADMSG, NULL, "\"%s\" is empty", key);
}

struct error *kernel_entry_read(struct json_object *entry, struct metric_table *table,
				struct definition *def)
{
	const char *name, *text, *description, *groups, *threshold, *unit = "";
	const char *constraint = entry_text(entry, "MetricConstraint");

	TRY(read_name(entry, &name));
	TRY(member_required(entry, "MetricExpr", EXPR_LENGTH_LIMIT, &text));
	TRY(member_text(entry, "BriefDescription", METRIC_FILE_LIMIT, &description));
	TRY(member_text(entry, "MetricGroup", 16 * METRIC_TEXT_LIMIT, &groups));
	TRY(member_text(entry, "MetricThreshold", EXPR_LENGTH_LIMIT, &threshold));
	TRY(member_text(entry, "ScaleUnit", METRIC_TEXT_LIMIT, &unit));
	TRY(entry_scale_unit(entry, &def->scale, &unit));
	def->author = AUTHOR_KERNEL;
	def->name = metric_table_keep(table, str_dup(name));
	def->text = metric_table_keep(table, corrected(text));
	def->unit = metric_table_keep(table, str_dup(unit));
	def->description = metric_table_keep(table, str_dup(description));
	def->groups = metric_table_keep(table, str_dup(groups));
	def->threshold = metric_table_keep(table, str_dup(threshold));
	if (str_after(entry_text(entry, "Unit"), "cpu_"))
		def->core_unit = metric_table_keep(table, str_dup(entry_text(entry, "Unit")));
	for (size_t i = 0; *constraint && i < ARRAY_SIZE(constraints); i++)
		if (str_equal(constraint, constraints[i].name))
			def->grouping = constraints[i].grouping;
	place_in_tree(def, table);
	return NULL;
}

/* The same formula as a node of hstat's tree, which is in percent. */
static void add_node(struct definition def, struct metric_table *table)
{
	const struct definition *node = topdown_definitions;

	while (node->name && !str_equal(node->name, kernel_node_name(def.name)))
		node++;
	if (!node->name)
		return;
	def.name = node->name;
	def.level = node->level;
	def.parent = node->parent;
	def.scale = str_equal(def.unit, "") ? 100 : def.scale;
	def.unit = node->unit;
	def.groups = NULL;
	def.is_renamed = true;
	metric_table_add(table, &def);
}

struct error *kernel_metric_add(struct json_object *entry, const char *file,
				struct metric_table *table)
{
	struct definition def = {};

	def.location = metric_table_keep(
		table, str_fmt("%s: %.64s", file, entry_text(entry, "MetricName")));
	if (table->n >= DEFINITION_LIMIT)
		return error_new(E2BIG, NULL, "%s: more than %d metrics", file, DEFINITION_LIMIT);

	struct error *err = kernel_entry_read(entry, table, &def);

	if (err)
		return error_prefix(err, "%s", def.location);
	metric_table_add(table, &def);
	if (kernel_node_name(def.name) != def.name)
		add_node(def, table);
	return NULL;
}

/* cpu@EVENT\,cmask\=1@ is cpu/EVENT,cmask=1/. */
static char *unescape(const char *word)
{
	char *text = str_dup(word), *to = text;

	for (; *word; word++)
		if (*word != '\\')
			*to++ = *word == '@' ? '/' : *word;
	*to = '\0';
	return text;
}

struct kernel_operand kernel_operand_parse(const char *word, const struct definition *def)
{
	struct kernel_operand operand = { .event = unescape(word) };
	const char *rest = def->core_unit ? str_after(operand.event, def->core_unit) : NULL;

	if (rest && *rest == '/')
		str_replace(&operand.event, str_fmt("cpu%s", rest));
	operand.is_tsc = str_equal(operand.event, "TSC") || str_equal(operand.event, "msr/tsc/") ||
			 str_after(operand.event, "msr/tsc,cpu=");
	operand.is_latency =
		str_ends_with(operand.event, "/R") || str_ends_with(operand.event, ":R");
	if (operand.is_latency) {
		rest = str_after(operand.event, "cpu/") ?: operand.event;
		str_replace(&operand.event, str_ndup(rest, strcspn(rest, "/:")));
	}
	return operand;
}
