// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/metric/metric.h"

#include <errno.h>

#include "pmu/event/generic.h"
#include "pmu/event/search.h"
#include "pmu/event/vendor.h"
#include "pmu/metric/bind.h"
#include "pmu/metric/bindings.h"
#include "pmu/metric/file.h"
#include "pmu/metric/tree.h"

struct metrics {
	struct library library;
	struct bindings ratios; /* indexed like general_definitions; bound on first use */
	struct formula_binding *rate;
	VEC(struct bindings) selected;
	struct lookup selected_by_name;
};

/* All the definitions that -M could mean. Of several with one name, the first takes precedence. */
struct definitions {
	VEC_FIELDS(const struct definition *);
};

DEFINE_SCOPED_STRUCT(definitions, vec_deinit)

struct metrics *metrics_new(const struct machine *machine, struct catalog *catalog)
{
	struct metrics *metrics = mem_new(1, struct metrics);

	metrics->library.machine = machine;
	metrics->library.catalog = catalog;
	return metrics;
}

void metrics_free(struct metrics *metrics)
{
	if (!metrics)
		return;
	vec_for_each(bindings, &metrics->selected)
		drop_bindings(bindings);
	vec_deinit(&metrics->selected);
	lookup_deinit(&metrics->selected_by_name);
	drop_bindings(&metrics->ratios);
	binding_free(metrics->rate);
	library_deinit(&metrics->library);
	free(metrics);
}

void metrics_set_target(struct metrics *metrics, bool on_cpus, bool on_all_cpus)
{
	metrics->library.on_cpus = on_cpus;
	metrics->library.on_all_cpus = on_all_cpus;
}

/* A formula for a misspelt core type would silently lose to the one for any core type. */
static struct error *check_pmu(const struct machine *machine, const struct definition *def)
{
	if (def->author != AUTHOR_USER || !def->pmu)
		return NULL;
	return error_prefix(machine_check_core_type(machine, def->pmu), "%s: \"pmu\"",
			    def->location);
}

struct error *metrics_load(struct metrics *metrics, const char *path)
{
	struct metric_table *table = &metrics->library.user;
	size_t before = table->n;

	/* For hybrid machines, Intel writes metrics for the big cores only. */
	TRY(metric_file_read(path, "big", table));
	for (size_t i = before; i < table->n; i++)
		TRY(check_pmu(metrics->library.machine, &table->at[i]));
	return metric_table_check(table);
}

static const struct formula *rate_formula(struct metrics *metrics)
{
	static const struct definition rate = {
		.name = "rate", .text = "event / cpu_time", .unit = "/sec", .style = STYLE_RATE
	};

	if (!metrics->rate)
		metrics->rate = bind_ratio(&rate);
	return &metrics->rate->formula;
}

void metrics_ratios(struct metrics *metrics, const char *generic, struct formulas *formulas)
{
	const struct generic_event *event = generic ? generic_named(generic) : NULL;
	struct bindings *ratios = &metrics->ratios;
	size_t before = formulas->n;

	if (event && event->kind == EVENT_TOOL)
		return;
	for (size_t i = 0; generic && general_definitions[i].name; i++) {
		if (!str_equal(general_definitions[i].row, generic))
			continue;
		if (ratios->n <= i)
			vec_resize(ratios, i + 1);
		if (!ratios->at[i])
			ratios->at[i] = bind_ratio(&general_definitions[i]);
		vec_push(formulas, &ratios->at[i]->formula);
	}
	if (formulas->n == before)
		vec_push(formulas, rate_formula(metrics));
}

/* Bind a metric, or find its earlier bindings. *@ret is valid until the next call. */
static struct error *bind_once(struct metrics *metrics, const struct definition *def,
			       const char *name, const struct bindings **ret)
{
	scoped(bindings) struct bindings bindings = {};
	struct name_key key = name_key(name);
	size_t at = lookup_get(&metrics->selected_by_name, key.text, key.len);

	if (at == NO_INDEX) {
		TRY(bind_everywhere(&metrics->library, def, name, &bindings));
		TRY(bindings_check_spelling(&metrics->library, &bindings));
		at = lookup_add(&metrics->selected_by_name, key.text, key.len, metrics->selected.n);
		vec_push(&metrics->selected, bindings);
		bindings = (struct bindings){};
	}
	*ret = &metrics->selected.at[at];
	return NULL;
}

static void append_once(struct formulas *formulas, const struct formula_binding *binding)
{
	vec_for_each(formula, formulas)
		if (*formula == &binding->formula)
			return;
	vec_push(formulas, &binding->formula);
}

/* Whether a group shows this metric. It leaves out those written only for other machines. */
static bool belongs_here(const struct definition *def, const struct bindings *bindings)
{
	vec_for_each(binding, bindings)
		if ((*binding)->def && !def->optional)
			return true;
	return bindings_available(bindings);
}

static void gather_table(const struct metric_table *table, struct definitions *defs)
{
	vec_for_each(def, table)
		if (!definition_is_helper(def) && !def->is_renamed)
			vec_push(defs, def);
}

static struct error *open_library(struct library *library, bool with_vendor)
{
	library_open(library);
	for (size_t i = 0; with_vendor && i < library->cores.n; i++)
		TRY(library_read_vendor(library, &library->cores.at[i]));
	return NULL;
}

static void gather_vendors(const struct library *library, struct definitions *defs)
{
	vec_for_each(core, &library->cores)
		gather_table(&core->vendor, defs);
}

static void gather(const struct library *library, bool with_vendor, struct definitions *defs)
{
	defs->n = 0;
	gather_table(&library->user, defs);
	gather_table(&library->builtin, defs);
	if (with_vendor)
		gather_vendors(library, defs);
}

static bool has_group(const struct definitions *defs, const char *name)
{
	vec_for_each(def, defs)
		if (definition_in_group(*def, name))
			return true;
	return false;
}

/* A vendor's metric's name, with VENDOR_PREFIX if another metric hides it. The caller frees it. */
static char *prefixed_if_hidden(const struct library *library, const struct definition *def)
{
	return str_fmt("%s%s", library_find(library, def->name, false) ? VENDOR_PREFIX : "",
		       def->name);
}

/*
 * The kernel's tables put one name into different groups on different core types, and most names
 * are for one type alone.
 */
static bool is_member(const struct formula_binding *binding, const struct definition *def,
		      const char *group)
{
	if (def->author != AUTHOR_KERNEL)
		return true;
	return binding->def &&
	       (binding->def->author != AUTHOR_KERNEL || definition_in_group(binding->def, group));
}

/* With @only_vendors, no built-in metric takes the place of a member. */
static struct error *select_group(struct metrics *metrics, const struct definitions *defs,
				  const char *group, bool only_vendors, struct formulas *formulas)
{
	const char *why_not = NULL;
	bool any = false;

	vec_for_each(def, defs) {
		scoped_mem char *name = NULL;
		const struct bindings *bindings;

		if (!definition_in_group(*def, group))
			continue;
		name = only_vendors ? prefixed_if_hidden(&metrics->library, *def) :
				      str_dup((*def)->name);
		TRY(bind_once(metrics, *def, name, &bindings));
		why_not = why_not ?: bindings->at[0]->why_not;
		if (!belongs_here(*def, bindings))
			continue;
		vec_for_each(binding, bindings)
			if (is_member(*binding, *def, group))
				append_once(formulas, *binding);
		any = true;
	}
	if (any)
		return NULL;
	return error_new(ENOENT, "hstat --list shows the metrics that it can give",
			 "this machine can give no metric of %s: %s", group, why_not);
}

static struct error *no_such_metric(struct library *library, const struct definitions *defs,
				    const char *name)
{
	scoped_mem char *advice = vendor_advice(catalog_vendor_data(library->catalog));
	scoped(suggestion) struct suggestion suggestion = { .word = vendors_name(name) ?: name };
	scoped_mem char *shown = str_excerpt(name);
	struct error *err;
	int level;

	if (!strncasecmp(name, "TopdownL", 8) && str_to_int(name + 8, 3, 99, &level))
		return error_new(ENOENT, advice,
				 "no core type of this machine has formulas for top-down level %d",
				 level);
	vec_for_each(def, defs) {
		scoped(strings) struct strings groups = {};

		suggestion_offer(&suggestion, (*def)->name);
		definition_groups(*def, &groups);
		vec_for_each(group, &groups)
			suggestion_offer(&suggestion, *group);
	}
	err = error_new(ENOENT, NULL, "no metric or group is named '%s'", shown);
	if (suggestion_best(&suggestion))
		return error_hint(err, "did you mean %s?", suggestion_best(&suggestion));
	return error_hint(err, "hstat --list shows them, and --metric-file adds your own%s%s",
			  advice ? "; " : "", advice ?: "");
}

static struct error *select_metric(struct metrics *metrics, const struct definition *def,
				   const char *name, struct formulas *formulas)
{
	const struct bindings *bindings;

	TRY(bind_once(metrics, def, name, &bindings));
	vec_for_each(binding, bindings)
		append_once(formulas, *binding);
	return NULL;
}

static struct error *select_vendors(struct metrics *metrics, const char *name,
				    struct formulas *formulas)
{
	scoped(definitions) struct definitions defs = {};
	struct library *library = &metrics->library;

	TRY(open_library(library, true));
	gather_vendors(library, &defs);
	vec_for_each(def, &defs) {
		scoped_mem char *own = NULL;

		if (strcasecmp((*def)->name, vendors_name(name)) != 0)
			continue;
		own = prefixed_if_hidden(library, *def);
		return select_metric(metrics, *def, own, formulas);
	}
	if (has_group(&defs, vendors_name(name)))
		return select_group(metrics, &defs, vendors_name(name), true, formulas);
	return no_such_metric(library, &defs, name);
}

/* The vendor's data is read only for a name that is none of our own metrics and groups. */
static struct error *select_name(struct metrics *metrics, const char *name,
				 struct formulas *formulas)
{
	scoped(definitions) struct definitions defs = {};
	scoped_mem char *prefixed = str_fmt("tma_%s", name);
	struct library *library = &metrics->library;
	const struct definition *def;

	if (vendors_name(name))
		return select_vendors(metrics, name, formulas);
	for (int with_vendor = 0; with_vendor <= 1; with_vendor++) {
		TRY(open_library(library, with_vendor));
		def = library_find(library, name, with_vendor);
		if (def)
			return select_metric(metrics, def, def->name, formulas);
		gather(library, with_vendor, &defs);
		if (has_group(&defs, name))
			return select_group(metrics, &defs, name, false, formulas);
	}
	/* Intel's own spelling, such as Frontend_Bound. */
	def = library_find(library, prefixed, true);
	return def ? select_metric(metrics, def, def->name, formulas) :
		     no_such_metric(library, &defs, name);
}

struct error *metrics_select(struct metrics *metrics, const char *list, struct formulas *formulas)
{
	scoped(strings) struct strings names = {};
	scoped(lookup) struct lookup seen = {};

	strings_split(&names, list, ',');
	for (size_t i = 0; i < names.n; i++) {
		struct name_key key = name_key(str_trim(names.at[i]));

		if (!key.len)
			return error_new(EINVAL, "write -M NAME,NAME with no stray comma",
					 "a list of metrics has an empty name");
		if (lookup_add(&seen, key.text, key.len, i) == i)
			TRY(select_name(metrics, names.at[i], formulas));
	}
	return NULL;
}

/* Append what a metric of this name is on @core, and give it in @ret; or NULL if it is nothing. */
static struct error *select_on(struct metrics *metrics, const struct library_core *core,
			       const char *name, struct formulas *formulas,
			       const struct formula **ret)
{
	const struct definition *def = library_find(&metrics->library, name, true);
	const struct bindings *bindings;

	*ret = NULL;
	if (!def)
		return NULL;
	TRY(bind_once(metrics, def, def->name, &bindings));
	vec_for_each(binding, bindings) {
		struct formula *formula = &(*binding)->formula;

		if (formula->pmu != core->pmu || !(*binding)->def ||
		    (def->optional && formula->why_not))
			continue;
		if (formula->topdown_level)
			tree_describe(&metrics->library, core, *binding);
		append_once(formulas, *binding);
		*ret = formula;
	}
	return NULL;
}

/* A threshold may name a metric that is no node of the tree, such as the IPC. */
static struct error *select_for_threshold(struct metrics *metrics, const struct library_core *core,
					  const struct formula *node, struct formulas *formulas)
{
	vec_for_each(name, &node->threshold.names) {
		const struct definition *def = metric_table_find(&core->vendor, *name);
		const struct formula *other;

		if (def && !def->level)
			TRY(select_on(metrics, core, *name, formulas, &other));
	}
	return NULL;
}

static struct error *select_below(struct metrics *metrics, const struct library_core *core,
				  const char *parent, int depth, struct formulas *formulas)
{
	scoped(strings) struct strings names = {};

	if (depth > 0)
		tree_children(&metrics->library, core, parent, &names);
	vec_for_each(name, &names) {
		const struct formula *node;

		TRY(select_on(metrics, core, *name, formulas, &node));
		if (!node || node->why_not)
			continue;
		TRY(select_below(metrics, core, node->name, depth - 1, formulas));
		TRY(select_for_threshold(metrics, core, node, formulas));
	}
	return NULL;
}

struct error *metrics_select_tree(struct metrics *metrics, const struct pmu *core,
				  const char *parent, int depth, struct formulas *formulas)
{
	TRY(open_library(&metrics->library, true));
	vec_for_each(each, &metrics->library.cores)
		if (each->pmu == core)
			TRY(select_below(metrics, each, parent, depth, formulas));
	return NULL;
}

void metrics_select_default(struct metrics *metrics, struct formulas *formulas)
{
	metrics->library.without_vendor = true;
	error_free(select_name(metrics, "TopdownL1", formulas));
	metrics->library.without_vendor = false;
}

static bool matches(const struct definition *def, const char *name, const char *pattern)
{
	scoped(strings) struct strings groups = {};

	definition_groups(def, &groups);
	vec_for_each(group, &groups)
		if (syntax_glob_matches(pattern, *group))
			return true;
	return search_matches(pattern, name, def->description);
}

/* A user's metric is listed even if it cannot be given, so that the user sees that it loaded. */
static struct error *list_metric(struct library *library, const struct definition *def,
				 const char *name, struct listing *listing)
{
	scoped(bindings) struct bindings bindings = {};
	struct listed *entry;

	TRY(bind_everywhere(library, def, name, &bindings));
	if (!bindings_available(&bindings) && def->author != AUTHOR_USER)
		return NULL;
	entry = vec_add(listing);
	entry->name = str_dup(name);
	entry->kind = "metric";
	entry->description = str_dup(def->description);
	entry->unit = def->unit && *def->unit ? str_dup(def->unit) : NULL;
	definition_groups(def, &entry->groups);
	vec_for_each(binding, &bindings)
		vec_for_each(pmu, &(*binding)->pmus)
			strings_add_once(&entry->pmus, "%s", *pmu);
	return NULL;
}

struct error *metrics_list(struct metrics *metrics, const char *pattern, struct listing *listing)
{
	scoped(definitions) struct definitions defs = {};
	scoped(lookup) struct lookup seen = {};
	struct library *library = &metrics->library;
	size_t first_vendors;

	TRY(open_library(library, true));
	gather(library, false, &defs);
	first_vendors = defs.n;
	gather_vendors(library, &defs);
	for (size_t i = 0; i < defs.n; i++) {
		const struct definition *def = defs.at[i];
		/* A top-down node means the same whoever wrote it, so it is listed once. */
		scoped_mem char *name = i < first_vendors || def->level ?
						str_dup(def->name) :
						prefixed_if_hidden(library, def);
		struct name_key key = name_key(name);

		if (lookup_add(&seen, key.text, key.len, i) == i && matches(def, name, pattern))
			TRY(list_metric(library, def, name, listing));
	}
	return NULL;
}
