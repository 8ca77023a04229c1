// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/metric/metric.h"

#include <errno.h>
#include <fnmatch.h>

#include "pmu/event/generic.h"
#include "pmu/metric/bind.h"
#include "pmu/metric/file.h"

/* A metric on this machine: one binding for each core type, or one for them all. */
struct bindings {
	VEC_FIELDS(struct formula_binding *);
};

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

static void drop_definitions(struct definitions *defs)
{
	vec_deinit(defs);
}

static void drop_bindings(struct bindings *bindings)
{
	vec_for_each(binding, bindings)
		binding_free(*binding);
	vec_deinit(bindings);
}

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

static bool holds_for_machine(const struct formula_binding *binding)
{
	return !binding->why_not && !binding->core_events;
}

/*
 * Bind a metric once for each core type, or just once for the machine if it uses other events than
 * those of a single core type.
 */
static struct error *bind_everywhere(struct library *library, const struct definition *def,
				     struct bindings *bindings)
{
	scoped(binding) struct formula_binding *whole = NULL;

	TRY(bind_metric(library, &library->whole, def->name, &whole));
	if (!library->cores.n ||
	    (!whole->per_core && (whole->why_not || whole->spans_pmus || !whole->core_events)))
		vec_push(bindings, take_ptr(&whole));
	for (size_t i = 0; whole && i < library->cores.n; i++) {
		struct formula_binding *binding;

		TRY(bind_metric(library, &library->cores.at[i], def->name, &binding));
		vec_push(bindings, binding);
		/* Intel's file for a core type also has the uncore's metrics. */
		if (holds_for_machine(binding) && binding->def->author == AUTHOR_INTEL) {
			bindings->n--;
			drop_bindings(bindings);
			binding->formula.pmu = NULL;
			vec_push(bindings, binding);
			break;
		}
	}
	vec_for_each(binding, bindings)
		if (!(*binding)->def)
			formula_describe(&(*binding)->formula, def);
	return NULL;
}

static bool has_event(struct library *library, const char *name)
{
	struct event event = {};
	struct error *err = catalog_resolve(library->catalog, name, NULL, &event);
	bool found = !err;

	error_free(err);
	event_deinit(&event);
	return found;
}

/* Whether @word is two events with a hyphen between them. */
static bool is_subtraction(struct library *library, const char *word)
{
	for (const char *at = word; (at = strchr(at, '-')); at++) {
		scoped_mem char *left = str_ndup(word, at - word);

		if (has_event(library, left) && has_event(library, at + 1))
			return true;
	}
	return false;
}

/* In a user's formula, as after -e, a name that nothing on the machine has is an error. */
static struct error *check_spelling(struct library *library, const char *word)
{
	scoped(events) struct events events = {};
	struct error *err;

	if (library_find(library, word, true))
		return NULL;
	if (name_is_topdown(word))
		return error_new(ENOENT, "Intel's metrics need --event-dir",
				 "no metric is named '%s'", word);
	err = catalog_parse(library->catalog, word, SYNTAX_PERF, &events);
	if (err && err->errnum == ENOENT && is_subtraction(library, word))
		return error_hint(err, "to subtract, put spaces around the minus");
	return err;
}

/* Bind a metric, or find its earlier bindings. *@ret is valid until the next call. */
static struct error *bind_once(struct metrics *metrics, const struct definition *def,
			       const struct bindings **ret)
{
	scoped(bindings) struct bindings bindings = {};
	struct name_key key = name_key(def->name);
	size_t at = lookup_get(&metrics->selected_by_name, key.text, key.len);

	if (at == NO_INDEX) {
		TRY(bind_everywhere(&metrics->library, def, &bindings));
		vec_for_each(each, &bindings)
			if ((*each)->lacking)
				TRY(error_prefix(
					check_spelling(&metrics->library, (*each)->lacking), "%s",
					(*each)->lacking_location));
		at = lookup_add(&metrics->selected_by_name, key.text, key.len, metrics->selected.n);
		vec_push(&metrics->selected, bindings);
		bindings = (struct bindings){};
	}
	*ret = &metrics->selected.at[at];
	return NULL;
}

static void append_once(struct formulas *formulas, const struct bindings *bindings)
{
	vec_for_each(formula, formulas)
		if (*formula == &bindings->at[0]->formula)
			return;
	vec_for_each(binding, bindings)
		vec_push(formulas, &(*binding)->formula);
}

static bool is_available(const struct bindings *bindings)
{
	vec_for_each(binding, bindings)
		if (!(*binding)->why_not)
			return true;
	return false;
}

/* Whether a group shows this metric. It leaves out those written only for other machines. */
static bool belongs_here(const struct definition *def, const struct bindings *bindings)
{
	vec_for_each(binding, bindings)
		if ((*binding)->def && !def->optional)
			return true;
	return is_available(bindings);
}

static void gather_table(const struct metric_table *table, struct definitions *defs)
{
	vec_for_each(def, table)
		if (!definition_is_helper(def))
			vec_push(defs, def);
}

static struct error *open_library(struct library *library, bool with_intel)
{
	library_open(library);
	for (size_t i = 0; with_intel && i < library->cores.n; i++)
		TRY(library_read_intel(library, &library->cores.at[i]));
	return NULL;
}

static void gather(const struct library *library, bool with_intel, struct definitions *defs)
{
	defs->n = 0;
	gather_table(&library->user, defs);
	gather_table(&library->builtin, defs);
	for (size_t i = 0; with_intel && i < library->cores.n; i++)
		gather_table(&library->cores.at[i].intel, defs);
}

static bool in_group(const struct definition *def, const char *name)
{
	scoped(strings) struct strings groups = {};

	definition_groups(def, &groups);
	vec_for_each(group, &groups)
		if (!strcasecmp(*group, name))
			return true;
	return false;
}

static bool has_group(const struct definitions *defs, const char *name)
{
	vec_for_each(def, defs)
		if (in_group(*def, name))
			return true;
	return false;
}

static struct error *select_group(struct metrics *metrics, const struct definitions *defs,
				  const char *group, struct formulas *formulas)
{
	const char *why_not = NULL;
	bool any = false;

	vec_for_each(def, defs) {
		const struct bindings *bindings;

		if (!in_group(*def, group))
			continue;
		TRY(bind_once(metrics, *def, &bindings));
		why_not = why_not ?: bindings->at[0]->why_not;
		if (belongs_here(*def, bindings)) {
			append_once(formulas, bindings);
			any = true;
		}
	}
	if (any)
		return NULL;
	return error_new(ENOENT, "hstat --list shows the metrics that it can give",
			 "this machine can give no metric of %s: %s", group, why_not);
}

static struct error *no_such_metric(const struct definitions *defs, const char *name)
{
	struct nearest nearest = { .word = name };
	scoped_mem char *shown = str_excerpt(name), *best = NULL;
	int level;

	if (!strncasecmp(name, "TopdownL", 8) && str_to_int(name + 8, 3, 99, &level))
		return error_new(
			ENOENT,
			"levels 3 to 6 come from Intel's metric file for a big core: see --event-dir",
			"no core type of this machine has formulas for top-down level %d", level);
	vec_for_each(def, defs) {
		scoped(strings) struct strings groups = {};

		nearest_offer(&nearest, (*def)->name);
		definition_groups(*def, &groups);
		vec_for_each(group, &groups)
			nearest_offer(&nearest, *group);
	}
	best = nearest.name;
	return error_hint(error_new(ENOENT, NULL, "no metric or group is named '%s'", shown),
			  best ? "did you mean %s?" :
				 "%s shows them; --event-dir adds Intel's, --metric-file your own",
			  best ?: "hstat --list");
}

static struct error *select_metric(struct metrics *metrics, const struct definition *def,
				   struct formulas *formulas)
{
	const struct bindings *bindings;

	TRY(bind_once(metrics, def, &bindings));
	append_once(formulas, bindings);
	return NULL;
}

/* Intel's files are read only for a name that is none of our own metrics and groups. */
static struct error *select_name(struct metrics *metrics, const char *name,
				 struct formulas *formulas)
{
	scoped(definitions) struct definitions defs = {};
	scoped_mem char *prefixed = str_fmt("tma_%s", name);
	struct library *library = &metrics->library;
	const struct definition *def;

	for (int with_intel = 0; with_intel <= 1; with_intel++) {
		TRY(open_library(library, with_intel));
		def = library_find(library, name, with_intel);
		if (def)
			return select_metric(metrics, def, formulas);
		gather(library, with_intel, &defs);
		if (has_group(&defs, name))
			return select_group(metrics, &defs, name, formulas);
	}
	/* Intel's own spelling, such as Frontend_Bound. */
	def = library_find(library, prefixed, true);
	return def ? select_metric(metrics, def, formulas) : no_such_metric(&defs, name);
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

void metrics_select_default(struct metrics *metrics, struct formulas *formulas)
{
	metrics->library.without_intel = true;
	error_free(select_name(metrics, "TopdownL1", formulas));
	metrics->library.without_intel = false;
}

static bool matches(const struct definition *def, const char *glob)
{
	scoped(strings) struct strings names = {};

	strings_addf(&names, "%s", def->name);
	definition_groups(def, &names);
	vec_for_each(name, &names)
		if (!glob || !fnmatch(glob, *name, FNM_CASEFOLD))
			return true;
	return false;
}

/* A user's metric is listed even if it cannot be given, so that the user sees that it loaded. */
static struct error *list_metric(struct library *library, const struct definition *def,
				 struct listing *listing)
{
	scoped(bindings) struct bindings bindings = {};
	struct listed *entry;

	TRY(bind_everywhere(library, def, &bindings));
	if (!is_available(&bindings) && def->author != AUTHOR_USER)
		return NULL;
	entry = vec_add(listing);
	entry->name = str_dup(def->name);
	entry->kind = "metric";
	entry->description = str_dup(def->description);
	entry->unit = def->unit && *def->unit ? str_dup(def->unit) : NULL;
	definition_groups(def, &entry->groups);
	vec_for_each(binding, &bindings)
		vec_for_each(pmu, &(*binding)->pmus)
			strings_add_once(&entry->pmus, "%s", *pmu);
	return NULL;
}

struct error *metrics_list(struct metrics *metrics, const char *glob, struct listing *listing)
{
	scoped(definitions) struct definitions defs = {};
	scoped(lookup) struct lookup seen = {};

	TRY(open_library(&metrics->library, true));
	gather(&metrics->library, true, &defs);
	for (size_t i = 0; i < defs.n; i++) {
		struct name_key key = name_key(defs.at[i]->name);

		if (lookup_add(&seen, key.text, key.len, i) == i && matches(defs.at[i], glob))
			TRY(list_metric(&metrics->library, defs.at[i], listing));
	}
	return NULL;
}
