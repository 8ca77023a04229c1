// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/metric/bind.h"

#include <errno.h>
#include <math.h>

#include "pmu/event/generic.h"
#include "pmu/event/kernel_map.h"
#include "pmu/event/vendor.h"
#include "pmu/metric/kernel.h"
#include "pmu/metric/tree.h"

/* A metric's term, and the definition that made it. */
struct choice {
	uint32_t term;
	const struct definition *def;
	const struct metric_table *table;
};

static struct error *bind_text(struct formula_builder *b, const struct definition *def,
			       const char *text, uint32_t *ret);

/* Remember that a user wrote @name, the cause of the last absence, so its spelling gets checked. */
static void note_possible_typo(struct formula_builder *b, const struct definition *def,
			       const char *name)
{
	struct absence *absence = &b->absences.at[b->absences.n - 1];

	if (def->author != AUTHOR_USER)
		return;
	absence->word = str_dup(name);
	absence->location = def->location;
}

static const char *core_label(const struct formula_builder *b)
{
	return b->core->pmu ? b->core->pmu->name : "this machine";
}

static bool counts_on(const struct encoding *enc, const struct pmu *core)
{
	return !enc->missing && (!core || !pmu_is_core(enc->pmu) || enc->pmu == core);
}

/* ENOENT unless the core type can count it. */
static struct error *resolve(struct formula_builder *b, const struct definition *def,
			     const char *name, struct event *event)
{
	/* A built-in formula's plain names are the kernel's, so libpfm4 is not asked. */
	if (!def->location && b->core->pmu && !strpbrk(name, "./") && !generic_named(name) &&
	    !catalog_has_alias(b->library->catalog, b->core->pmu, name))
		return error_new(ENOENT, NULL, "no such event");
	TRY(catalog_resolve(b->library->catalog, name, b->core->pmu, event));
	vec_for_each(enc, &event->encodings)
		if (counts_on(enc, b->core->pmu))
			return NULL;
	event_deinit(event);
	return error_new(ENOENT, NULL, "no such event");
}

/*
 * An event that cannot be counted here only makes the metric unavailable. It is an error if a user
 * wrote an event that is malformed, or if a vendor's list is damaged. Takes @err.
 */
static struct error *add_missing_event(struct formula_builder *b, const struct definition *def,
				       const char *name, struct error *err, uint32_t *ret)
{
	bool users = def->author == AUTHOR_USER;

	if (err->errnum == EOPNOTSUPP) {
		*ret = builder_add_absence(b, OP_MISSING, str_dup(err->cause));
		error_free(err);
		return NULL;
	}
	if (err->errnum != ENOENT && (users || (err->errnum != EINVAL && err->errnum != ERANGE)))
		return users ? error_prefix(err, "%s", def->location) : err;
	*ret = builder_add_absence(b, OP_MISSING,
				   err->errnum == ENOENT ?
					   str_fmt("%s has no event %s", core_label(b), name) :
					   str_dup(err->cause));
	note_possible_typo(b, def, name);
	error_free(err);
	return NULL;
}

static struct error *bind_event(struct formula_builder *b, const struct definition *def,
				const char *written, uint32_t *ret)
{
	size_t known = lookup_get(&b->events, written, strlen(written));
	const char *terms = str_after(written, "cpu/");
	scoped_mem char *name = NULL;
	struct error *err = NULL;
	struct event event = {};

	if (known != NO_INDEX) {
		*ret = known;
		return NULL;
	}
	b->per_core = b->per_core || terms;
	name = terms && b->core->pmu ? str_fmt("%s/%s", b->core->pmu->name, terms) :
				       str_dup(written);
	if (b->library)
		err = resolve(b, def, name, &event);
	if (err) {
		TRY(add_missing_event(b, def, name, err, ret));
	} else {
		vec_push(&b->operands, (struct operand){ take_ptr(&name), event });
		*ret = builder_add(
			b, (struct expr_term){ .op = OP_OPERAND, .index = b->operands.n - 1 });
	}
	lookup_add(&b->events, written, strlen(written), *ret);
	return NULL;
}

static uint32_t bind_constant(struct formula_builder *b, const char *name)
{
	const struct constant *constant = constant_find(name);
	double value = NAN;

	if (constant) {
		b->per_core = b->per_core || constant->per_core;
		value = library_constant(
			b->library, constant->per_core ? b->core : &b->library->whole, constant);
	}
	if (isnan(value))
		return builder_add_absence(b, OP_MISSING,
					   str_fmt("#%s is not known for %s", name, core_label(b)));
	return builder_add_number(b, value);
}

static struct error *bind_definition(struct formula_builder *b, const struct definition *def,
				     uint32_t *ret)
{
	uintptr_t key = (uintptr_t)def;
	size_t known = lookup_get(&b->definitions, &key, sizeof(key));

	if (known != NO_INDEX) {
		*ret = known;
		return NULL;
	}
	if (++b->depth > REFERENCE_LIMIT)
		return error_new(E2BIG, NULL, "%s: metrics refer to one another more than %d deep",
				 def->location ?: def->name, REFERENCE_LIMIT);
	/* A value prints on the row of its first operand, so bind that event first. */
	if (def->row)
		TRY(bind_event(b, def, def->row, ret));
	TRY(bind_text(b, def, def->text, ret));
	if (def->needs && builder_lacks(b, *ret))
		*ret = builder_add_absence(b, OP_MISSING, str_fmt("needs %s", def->needs));
	b->is_estimate |= def->is_estimate && !builder_lacks(b, *ret);
	b->depth--;
	lookup_add(&b->definitions, &key, sizeof(key), *ret);
	return NULL;
}

static bool choice_is_final(const struct formula_builder *b, const struct choice *choice)
{
	/* A user's formula is never replaced by another of its name. */
	return choice->def && (!builder_lacks(b, choice->term) || choice->def->location);
}

/* Keeps the first definition that binds, or else the first that was tried. */
static struct error *try_table(struct formula_builder *b, const struct metric_table *table,
			       const char *name, struct choice *choice)
{
	for (const struct definition *def = metric_table_find(table, name); def;
	     def = metric_table_next(table, def)) {
		uint32_t term = 0;

		if (choice_is_final(b, choice))
			break;
		b->per_core = b->per_core || definition_is_core_specific(def);
		b->per_type = b->per_type || library_divides(b->library, b->core, def);
		if (!library_applies(b->library, b->core, def))
			continue;
		TRY(bind_definition(b, def, &term));
		if (!choice->def || !builder_lacks(b, term))
			*choice = (struct choice){ term, def, table };
	}
	return NULL;
}

static uint32_t add_no_formula(struct formula_builder *b)
{
	if (!b->core->pmu)
		return builder_add_absence(b, OP_MISSING, str_dup("this machine has no core PMU"));
	return builder_add_absence(b, OP_MISSING,
				   str_fmt("no formula for %s", b->core->design ?: core_label(b)));
}

/*
 * Whether to look for @name in the vendor's data. That takes time, so it is not read for a
 * top-down node that the built-in formulas leave out for this design on purpose.
 */
static bool vendor_may_have(const struct formula_builder *b, const char *name,
			    const struct choice *choice)
{
	if (b->library->without_vendor || choice_is_final(b, choice))
		return false;
	return !library_find(b->library, name, false) ||
	       (name_is_topdown(name) && (choice->def || b->core->topdown == TOPDOWN_OTHER));
}

static struct error *try_vendor(struct formula_builder *b, const char *name, struct choice *choice)
{
	b->per_core = true;
	TRY(library_read_vendor(b->library, b->core));
	return try_table(b, &b->core->vendor, name, choice);
}

static uint32_t product(struct formula_builder *b, uint32_t left, uint32_t right)
{
	return builder_add_operation(b, (struct expr_term){ OP_MULTIPLY, .args = { left, right } });
}

static uint32_t scaled(struct formula_builder *b, uint32_t term, double scale)
{
	return scale == 1 ? term : product(b, term, builder_add_number(b, scale));
}

/*
 * Pick the definition of @name: a user's, a built-in one, or the vendor's, in that order. With
 * @builtin_only, a name inside a built-in formula cannot be redefined by the others.
 */
static struct error *choose(struct formula_builder *b, const char *name, bool builtin_only,
			    struct choice *choice)
{
	struct library *library = b->library;

	*choice = (struct choice){};
	if (!builtin_only && !vendors_name(name))
		TRY(try_table(b, &library->user, name, choice));
	TRY(try_table(b, &library->builtin, name, choice));
	if (!builtin_only && vendor_may_have(b, name, choice))
		TRY(try_vendor(b, vendors_name(name) ?: name, choice));
	if (!choice->def)
		choice->term = add_no_formula(b);
	else
		choice->term = scaled(b, choice->term, definition_scale(choice->def));
	return NULL;
}

static struct error *bind_alias(struct formula_builder *b, const struct intel_alias *alias,
				uint32_t *ret)
{
	static const struct definition alias_definition = { .author = AUTHOR_HSTAT,
							    .location = "an alias" };

	if (alias->text)
		return bind_text(b, &alias_definition, alias->text, ret);
	*ret = builder_add_absence(b, alias->latency ? OP_LATENCY : OP_MISSING,
				   str_dup(alias->why_not));
	return NULL;
}

static bool names_metric(const struct formula_builder *b, const struct definition *def,
			 const char *name)
{
	if (!b->library || def->author == AUTHOR_HSTAT)
		return *name == '_';
	return library_find(b->library, name, false) || name_is_topdown(name) || vendors_name(name);
}

static struct error *bind_name(struct formula_builder *b, const struct definition *def,
			       const char *name, uint32_t *ret)
{
	enum op variable = expr_variable(name);
	struct choice choice;

	if (def->author == AUTHOR_HSTAT && str_equal(name, "_enabled_time"))
		variable = OP_ENABLED_TIME;
	if (variable != OP_NAME) {
		*ret = builder_add(b, (struct expr_term){ .op = variable });
		return NULL;
	}
	if (!names_metric(b, def, name))
		return bind_event(b, def, name, ret);
	TRY(choose(b, name, def->author == AUTHOR_HSTAT, &choice));
	if (!choice.def)
		note_possible_typo(b, def, name);
	*ret = choice.term;
	return NULL;
}

static bool is_users(const struct library *library, const struct definition *def)
{
	for (const struct definition *other = metric_table_find(&library->user, def->name); other;
	     other = metric_table_next(&library->user, other))
		if (other == def)
			return true;
	return false;
}

/*
 * Top-down's formulas for frequency and for busy CPUs want the ticks of one CPU. The others want
 * those of all that the events are counted on, which msr/tsc/ gives only for some targets.
 */
static uint32_t bind_tsc(struct formula_builder *b, const struct definition *def)
{
	bool of_one_cpu =
		strcasestr(def->name, "_frequency") || strcasestr(def->name, "cpus_utilized");
	struct expr_term seconds = { .op = of_one_cpu ? OP_DURATION : OP_ENABLED_TIME };

	return product(b, bind_constant(b, "system_tsc_freq"), builder_add(b, seconds));
}

static struct error *bind_latency(struct formula_builder *b, const char *name, uint32_t *ret)
{
	const struct vendor_event *event = NULL;

	b->per_core = true;
	if (b->core->pmu)
		TRY(vendor_find(catalog_vendor_data(b->library->catalog), b->core->pmu, name,
				&event));
	if (event && event->latency > 0) {
		b->is_estimate = true;
		*ret = builder_add_number(b, event->latency);
		return NULL;
	}
	*ret = builder_add_absence(
		b, OP_LATENCY, str_fmt("only sampling can measure the retire latency of %s", name));
	return NULL;
}

/* The event that a term stands for, or NULL if it stands for none. */
static const struct event *event_of(const struct formula_builder *b, uint32_t term)
{
	const struct expr_term *operand = &b->terms.at[term];

	return operand->op == OP_OPERAND ? &b->operands.at[operand->index].event : NULL;
}

/* perf's formulas take a count as the PMU gave it, and not in the event's unit. */
static struct error *bind_perf_event(struct formula_builder *b, const struct definition *def,
				     const char *word, enum op op, uint32_t *ret)
{
	struct kernel_operand operand = kernel_operand_parse(word, def);
	scoped_mem char *name = operand.event;
	const struct event *event;

	if (operand.is_latency)
		return bind_latency(b, name, ret);
	if (operand.is_tsc) {
		*ret = bind_tsc(b, def);
		return NULL;
	}
	TRY(bind_event(b, def, name, ret));
	event = event_of(b, *ret);
	if (event && op == OP_SOURCE_COUNT)
		*ret = builder_add_number(b, event->encodings.n);
	else if (event)
		*ret = scaled(b, *ret, 1 / event->encodings.at->scale);
	return NULL;
}

/* A formula of perf's refers to its own file's metrics and the vendor's, never to built-ins. */
static struct error *bind_perf_name(struct formula_builder *b, const struct definition *def,
				    const char *name, uint32_t *ret)
{
	struct choice choice = {};

	if (str_equal(name, "duration_time")) {
		*ret = builder_add(b, (struct expr_term){ .op = OP_DURATION });
		return NULL;
	}
	/* A few metrics have the name of an event that they use. */
	if (strcasecmp(name, def->name) != 0 && !strchr(name, '@')) {
		if (is_users(b->library, def))
			TRY(try_table(b, &b->library->user, name, &choice));
		if (!choice.def && !generic_named(name) &&
		    (!is_users(b->library, def) || !strpbrk(name, "\\:")))
			TRY(try_vendor(b, name, &choice));
	}
	*ret = choice.term;
	return choice.def ? NULL : bind_perf_event(b, def, name, OP_NAME, ret);
}

static uint32_t bind_perf_constant(struct formula_builder *b, const char *name)
{
	if (!strcasecmp(name, "core_wide"))
		return builder_add_number(b, b->library->on_all_cpus);
	if (!strcasecmp(name, "target_cpu"))
		return builder_add_number(b, b->library->on_cpus);
	/* It divides a sum over one core type's CPUs. */
	return bind_constant(b, strcasecmp(name, "num_cpus_online") ? name : "pmu_cpus");
}

static uint32_t bind_cpu_id(struct formula_builder *b, const struct definition *def,
			    const char *word)
{
	scoped_mem char *cpus = kernel_operand_parse(word, def).event;

	b->per_core = true;
	return builder_add_number(b, cpu_id_matches(cpus, b->library->machine, b->core->pmu));
}

static struct error *bind_perf_word(struct formula_builder *b, const struct definition *def,
				    enum op op, const char *word, uint32_t *ret)
{
	switch (op) {
	case OP_NAME:
		return bind_perf_name(b, def, word, ret);
	case OP_CONSTANT:
		*ret = bind_perf_constant(b, word);
		return NULL;
	case OP_CPU_ID:
		*ret = bind_cpu_id(b, def, word);
		return NULL;
	case OP_AGGREGATED:
		*ret = builder_add_absence(b, OP_MISSING, str_dup("hstat has no aggr_nr()"));
		return NULL;
	default:
		return bind_perf_event(b, def, word, op, ret);
	}
}

static struct error *bind_word(struct formula_builder *b, const struct definition *def,
			       const char *text, const struct expr_term *term, uint32_t *ret)
{
	scoped_mem char *word = term_text(term, text);

	if (b->library && def->author == AUTHOR_KERNEL)
		return bind_perf_word(b, def, term->op, word, ret);
	if (term->op == OP_NAME && def->author == AUTHOR_INTEL) {
		const struct intel_alias *alias = definition_alias(def, word);

		return alias ? bind_alias(b, alias, ret) : definition_no_alias(def, term);
	}
	if (term->op == OP_NAME)
		return bind_name(b, def, word, ret);
	if (term->op == OP_QUOTED)
		return bind_event(b, def, word, ret);
	*ret = bind_constant(b, word);
	return NULL;
}

static struct error *bind_text(struct formula_builder *b, const struct definition *def,
			       const char *text, uint32_t *ret)
{
	scoped(expr) struct expr parsed = {};
	scoped_mem uint32_t *bound = NULL;
	struct error *err = error_prefix(expr_parse(text, definition_dialect(def), &parsed), "%s",
					 def->location ?: def->name);

	/* Some of the kernel's formulas are malformed, and one must not keep the rest from use. */
	if (err && def->author == AUTHOR_KERNEL) {
		*ret = builder_add_absence(b, OP_MISSING, str_dup(err->cause));
		error_free(err);
		return NULL;
	}
	TRY(err);
	b->parsed += parsed.n;
	if (b->parsed > TERM_LIMIT)
		return error_new(E2BIG, NULL, "%s: more than %d terms, with the metrics around it",
				 def->location ?: def->name, TERM_LIMIT);
	bound = mem_new(parsed.n, uint32_t);
	for (size_t i = 0; i < parsed.n; i++) {
		struct expr_term term = parsed.at[i];

		for (int arg = 0; arg < op_arity(term.op); arg++)
			term.args[arg] = bound[term.args[arg]];
		if (term.op == OP_NUMBER)
			bound[i] = builder_add(b, term);
		else if (op_arity(term.op))
			bound[i] = builder_add_operation(b, term);
		else
			TRY(bind_word(b, def, text, &term, &bound[i]));
	}
	*ret = bound[parsed.n - 1];
	return NULL;
}

static enum metric_grouping grouping_of(struct formula_builder *b, const struct definition *def)
{
	if (def->grouping != GROUP_WITHOUT_SMT)
		return def->grouping;
	return library_constant(b->library, b->core, constant_find("smt_on")) != 0 ? GROUP_NEVER :
										     GROUP_ALWAYS;
}

struct error *bind_metric(struct library *library, struct library_core *core, const char *name,
			  struct formula_binding **ret)
{
	scoped(builder) struct formula_builder b = { .library = library, .core = core };
	struct choice choice;

	TRY(choose(&b, name, false, &choice));
	library->parsed += b.parsed;
	if (library->parsed > RUN_TERM_LIMIT)
		return error_new(E2BIG, "ask for fewer metrics",
				 "the metrics have more than %d terms in all", RUN_TERM_LIMIT);
	*ret = builder_finish(&b, choice.def, choice.term);
	if (choice.def) {
		(*ret)->formula.grouping = grouping_of(&b, choice.def);
		threshold_bind(choice.def, choice.table, &(*ret)->formula.threshold);
	}
	return NULL;
}

struct formula_binding *bind_ratio(const struct definition *def)
{
	struct library_core any = {};
	scoped(builder) struct formula_builder b = { .core = &any };
	struct choice choice = { .def = def };

	if (bind_definition(&b, def, &choice.term))
		abort(); /* a built-in formula is malformed; the unit tests parse them all */
	return builder_finish(&b, choice.def, choice.term);
}
