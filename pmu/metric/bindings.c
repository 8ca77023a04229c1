// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/metric/bindings.h"

#include <errno.h>

#include "pmu/metric/bind.h"

void drop_bindings(struct bindings *bindings)
{
	vec_for_each(binding, bindings)
		binding_free(*binding);
	vec_deinit(bindings);
}

bool bindings_available(const struct bindings *bindings)
{
	vec_for_each(binding, bindings)
		if (!(*binding)->why_not)
			return true;
	return false;
}

/* A vendor's metrics for a core type also have those of the uncore, and of the machine. */
static bool holds_for_machine(const struct formula_binding *binding)
{
	if (binding->why_not)
		return false;
	if (binding->def->author == AUTHOR_KERNEL)
		return binding->spans_pmus && !(binding->core_events && binding->def->core_unit);
	return binding->def->author == AUTHOR_INTEL && !binding->core_events;
}

/* Name a binding that has no definition. One asked for with VENDOR_PREFIX keeps the prefix. */
static void describe(struct formula_binding *binding, const struct definition *def,
		     const char *name)
{
	if (!binding->def)
		formula_describe(&binding->formula, def);
	if (!vendors_name(name))
		return;
	binding->formula.name = binding->name = str_dup(name);
	binding->formula.topdown_level = 0;
	binding->formula.parent = NULL;
}

/* A core type for which nobody wrote a formula gets no binding, and so no row. */
static struct error *bind_each_type(struct library *library, struct library_core *core,
				    const char *name, struct bindings *bindings)
{
	vec_for_each(type, &library->machine->types) {
		scoped(binding) struct formula_binding *binding = NULL;
		struct error *err;

		if ((*type)->pmu != core->pmu)
			continue;
		core->type = *type;
		err = bind_metric(library, core, name, &binding);
		core->type = NULL;
		TRY(err);
		if (binding->def)
			vec_push(bindings, take_ptr(&binding));
	}
	return NULL;
}

struct error *bind_everywhere(struct library *library, const struct definition *def,
			      const char *name, struct bindings *bindings)
{
	scoped(binding) struct formula_binding *whole = NULL;

	TRY(bind_metric(library, &library->whole, name, &whole));
	if (!library->cores.n ||
	    (!whole->per_core && (whole->why_not || whole->spans_pmus || !whole->core_events)))
		vec_push(bindings, take_ptr(&whole));
	for (size_t i = 0; whole && i < library->cores.n; i++) {
		struct formula_binding *binding;

		TRY(bind_metric(library, &library->cores.at[i], name, &binding));
		if (binding->per_type) {
			binding_free(binding);
			TRY(bind_each_type(library, &library->cores.at[i], name, bindings));
			continue;
		}
		if (holds_for_machine(binding)) {
			drop_bindings(bindings);
			binding->formula.pmu = NULL;
			vec_push(bindings, binding);
			break;
		}
		vec_push(bindings, binding);
	}
	vec_for_each(binding, bindings)
		describe(*binding, def, name);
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

static struct error *check_spelling(struct library *library, const char *word)
{
	scoped(events) struct events events = {};
	struct error *err;

	if (library_find(library, vendors_name(word) ?: word, true))
		return NULL;
	if (name_is_topdown(word) || vendors_name(word))
		return error_new(ENOENT,
				 "the vendor's metrics need hstat-get-events, or --event-dir",
				 "no metric is named '%s'", word);
	err = catalog_parse(library->catalog, word, SYNTAX_PERF, &events);
	if (err && err->errnum == ENOENT && is_subtraction(library, word))
		return error_hint(err, "to subtract, put spaces around the minus");
	return err;
}

struct error *bindings_check_spelling(struct library *library, const struct bindings *bindings)
{
	vec_for_each(each, bindings)
		if ((*each)->lacking)
			TRY(error_prefix(check_spelling(library, (*each)->lacking), "%s",
					 (*each)->lacking_location));
	return NULL;
}
