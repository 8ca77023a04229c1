// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/metric/intel.h"

#include <ctype.h>
#include <errno.h>

#define LEVEL_LIMIT 16

struct translation {
	const char *intel, *text;
};

/* Names that are in no event list. */
static const struct translation special_events[] = {
	{ "PERF_METRICS.RETIRING", "topdown-retiring" },
	{ "PERF_METRICS.BAD_SPECULATION", "topdown-bad-spec" },
	{ "PERF_METRICS.FRONTEND_BOUND", "topdown-fe-bound" },
	{ "PERF_METRICS.BACKEND_BOUND", "topdown-be-bound" },
	{ "PERF_METRICS.HEAVY_OPERATIONS", "topdown-heavy-ops" },
	{ "PERF_METRICS.BRANCH_MISPREDICTS", "topdown-br-mispredict" },
	{ "PERF_METRICS.FETCH_LATENCY", "topdown-fetch-lat" },
	{ "PERF_METRICS.MEMORY_BOUND", "topdown-mem-bound" },
	{ "TOPDOWN.SLOTS:perf_metrics", "slots" },
	{ "TOPDOWN.SLOTS", "slots" },
	{ "TSC", "#system_tsc_freq * cpu_time" },
	/* The formulas take this for the raw register, in units of 61 microjoules. */
	{ "UNC_PKG_ENERGY_STATUS", "'power/energy-pkg/' * 1e6 / 61" },
	{},
};

static const struct translation constants[] = {
	{ "HYPERTHREADING_ON", "#smt_on" },
	{ "THREADS_PER_CORE", "#threads_per_core" },
	{ "SYSTEM_TSC_FREQ", "#system_tsc_freq" },
	{ "DURATIONTIMEINMILLISECONDS", "1000 * duration" },
	{ "DURATIONTIMEINSECONDS", "duration" },
	{ "SOCKET_COUNT", "#num_packages" },
	{ "CORES_PER_SOCKET", "#num_cores / #num_packages" },
	{ "system.sockets[0].cpus.count * system.socket_count", "#pmu_cpus" },
	{},
};

/* Suffixes that a number follows. */
static const struct translation term_suffixes[] = {
	{ "c", "cmask" },
	{ "e", "edge" },
	{ "i", "inv" },
	{ "eq", "eq" },
	{ "u", "umask" },
	{ "ocr_msr_val=", "offcore_rsp" },
	{},
};

static const struct translation modifier_suffixes[] = {
	{ "SUP", "k" },
	{ "USER", "u" },
	{},
};

static const char *translate(const struct translation *table, const char *intel)
{
	for (; table->intel; table++)
		if (!strcasecmp(table->intel, intel))
			return table->text;
	return NULL;
}

static bool add_term(const char *suffix, struct strings *terms)
{
	for (const struct translation *term = term_suffixes; term->intel; term++) {
		const char *number = str_after(suffix, term->intel);
		uint64_t value;

		if (number && str_to_u64(number, 0, &value)) {
			strings_addf(terms, "%s=%s", term->text, number);
			return true;
		}
	}
	return false;
}

/* UOPS_RETIRED.MS:c1:e1:SUP is 'UOPS_RETIRED.MS/cmask=1,edge=1/k'. NULL if there is no such. */
static char *event_text(const char *name)
{
	scoped(strings) struct strings parts = {}, terms = {};
	scoped_mem char *joined = NULL;
	const char *modifier = "";

	if (translate(special_events, name))
		return str_dup(translate(special_events, name));
	strings_split(&parts, name, ':');
	if (!*parts.at[0] || strchr(name, '\''))
		return NULL;
	for (size_t i = 1; i < parts.n; i++) {
		if (translate(modifier_suffixes, parts.at[i]))
			modifier = translate(modifier_suffixes, parts.at[i]);
		else if (!add_term(parts.at[i], &terms))
			return NULL;
	}
	if (!terms.n)
		return str_fmt("'%s%s%s'", parts.at[0], *modifier ? ":" : "", modifier);
	joined = strings_join(&terms, ",");
	return str_fmt("'%s/%s/%s'", parts.at[0], joined, modifier);
}

static char *constant_text(const char *name)
{
	double number;

	return str_to_double(name, &number) ? str_fmt("%.17g", number) :
					      str_dup(translate(constants, name));
}

/* Top-down formulas divide this constant by the duration, so they expect ticks, not a rate. */
static char *topdown_constant_text(const char *name)
{
	if (!strcasecmp(name, "SYSTEM_TSC_FREQ"))
		return str_dup("#system_tsc_freq * duration");
	return constant_text(name);
}

static struct error *read_aliases(struct json_object *entry, const char *key,
				  char *(*text_of)(const char *name), struct metric_table *table,
				  struct definition *def)
{
	struct json_object *list;
	size_t len = 0;

	TRY(member_array(entry, key, ALIAS_LIMIT, &len, &list));
	for (size_t i = 0; i < len; i++) {
		struct json_object *pair = json_object_array_get_idx(list, i);
		const char *name = "", *letters = "";
		struct intel_alias *alias;

		TRY(error_prefix(
			member_required(pair, "Name", METRIC_TEXT_LIMIT, &name) ?:
				member_required(pair, "Alias", METRIC_TEXT_LIMIT, &letters),
			"\"%s\" element %zu", key, i + 1));
		alias = vec_add(&def->aliases);
		alias->name = metric_table_keep(table, str_dup(letters));
		alias->text = metric_table_keep(table, text_of(name));
		alias->latency = str_ends_with(name, ":retire_latency");
		if (!alias->text)
			alias->why_not =
				metric_table_keep(table, str_fmt("hstat cannot measure %s", name));
	}
	return NULL;
}

/* Top-down's metrics are named as in perf: Frontend_Bound is tma_frontend_bound. */
static const char *keep_name(struct metric_table *table, const char *name, bool topdown)
{
	char *own;

	if (!name || !*name)
		return NULL;
	own = str_fmt("%s%s", topdown ? "tma_" : "", name);
	for (char *c = own; topdown && *c; c++)
		*c = tolower((unsigned char)*c);
	return metric_table_keep(table, own);
}

static struct error *read_level(struct json_object *entry, int *ret)
{
	struct json_object *level = json_object_object_get(entry, "Level");

	if (level && !str_to_int(json_object_get_string(level), 0, LEVEL_LIMIT, ret))
		return error_new(EBADMSG, NULL, "\"Level\" must be a whole number up to %d",
				 LEVEL_LIMIT);
	return NULL;
}

/* The threshold in hstat's names: metric_TMA_..Memory_Bound(%) is tma_memory_bound. */
static char *threshold_text(struct json_object *entry)
{
	struct json_object *threshold = json_object_object_get(entry, "Threshold");
	const char *text = NULL, *name;
	scoped(strings) struct strings parts = {};

	error_free(member_text(threshold, "BaseFormula", EXPR_LENGTH_LIMIT, &text));
	while (text && (name = strstr(text, "metric_TMA_"))) {
		strings_addf(&parts, "%.*stma_", (int)(name - text), text);
		text = name + strlen("metric_TMA_");
		text += strspn(text, ".");
		name = text;
		text += strcspn(text, " (");
		strings_addf(&parts, "%.*s", (int)(text - name), name);
		text = str_after(text, "(%)") ?: text;
	}
	if (!parts.n)
		return NULL;
	strings_addf(&parts, "%s", text);
	return strings_join(&parts, "");
}

/* Summaries such as Info_Thread_IPC have level 1 too, but are no part of the tree. */
static bool is_root(const char *name)
{
	static const char *const roots[] = { "Retiring", "Bad_Speculation", "Frontend_Bound",
					     "Backend_Bound" };

	for (size_t i = 0; i < ARRAY_SIZE(roots); i++)
		if (!strcasecmp(name, roots[i]))
			return true;
	return false;
}

struct error *intel_entry_read(struct json_object *entry, struct metric_table *table,
			       struct definition *def)
{
	const char *name, *formula, *category, *parent, *unit, *description, *groups;
	bool topdown;

	TRY(member_required(entry, "MetricName", METRIC_TEXT_LIMIT - 4, &name));
	TRY(member_required(entry, "Formula", METRIC_FILE_LIMIT, &formula));
	TRY(member_text(entry, "Category", METRIC_TEXT_LIMIT, &category));
	TRY(member_text(entry, "ParentCategory", METRIC_TEXT_LIMIT - 4, &parent));
	TRY(member_text(entry, "UnitOfMeasure", METRIC_TEXT_LIMIT, &unit));
	TRY(member_text(entry, "BriefDescription", METRIC_FILE_LIMIT, &description));
	TRY(member_text(entry, "MetricGroup", 16 * METRIC_TEXT_LIMIT, &groups));
	TRY(read_level(entry, &def->level));
	if (!*name)
		return error_new(EBADMSG, NULL, "\"MetricName\" is empty");

	topdown = str_equal(category, "TMA");
	def->author = AUTHOR_INTEL;
	def->name = keep_name(table, name, topdown);
	def->parent = topdown && def->level > 1 ? keep_name(table, parent, true) : NULL;
	if (!def->parent)
		def->level = topdown && is_root(name);
	def->text = metric_table_keep(table, str_dup(formula));
	def->unit = str_equal(unit, "percent") ? "%" : metric_table_keep(table, str_dup(unit));
	def->description = metric_table_keep(table, str_dup(description));
	def->groups = metric_table_keep(table, str_dup(groups));
	def->threshold = metric_table_keep(table, threshold_text(entry));
	TRY(read_aliases(entry, "Events", event_text, table, def));
	return read_aliases(entry, "Constants", topdown ? topdown_constant_text : constant_text,
			    table, def);
}
