// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/metric/builder.h"

#include <math.h>

void drop_builder(struct formula_builder *b)
{
	vec_for_each(operand, &b->operands) {
		free(operand->name);
		event_deinit(&operand->event);
	}
	vec_for_each(absence, &b->absences) {
		free(absence->why);
		free(absence->word);
	}
	vec_deinit(&b->terms);
	vec_deinit(&b->operands);
	vec_deinit(&b->absences);
	lookup_deinit(&b->events);
	lookup_deinit(&b->definitions);
}

uint32_t builder_add(struct formula_builder *b, struct expr_term term)
{
	vec_push(&b->terms, term);
	return b->terms.n - 1;
}

uint32_t builder_add_number(struct formula_builder *b, double number)
{
	return builder_add(b, (struct expr_term){ .op = OP_NUMBER, .number = number });
}

uint32_t builder_add_absence(struct formula_builder *b, enum op op, char *why)
{
	vec_add(&b->absences)->why = why;
	return builder_add(b, (struct expr_term){ .op = op, .index = b->absences.n - 1 });
}

bool builder_lacks(const struct formula_builder *b, uint32_t term)
{
	return b->terms.at[term].op == OP_MISSING || b->terms.at[term].op == OP_LATENCY;
}

static bool is_core_event(const struct event *event)
{
	const struct pmu *pmu = event->encodings.n ? event->encodings.at[0].pmu : NULL;

	return !pmu || pmu_is_core(pmu);
}

uint32_t builder_add_operation(struct formula_builder *b, struct expr_term term)
{
	const struct expr_term *first = &b->terms.at[term.args[0]];
	double numbers[3] = {};
	bool constant = true;

	if (term.op == OP_HAS_EVENT && first->op == OP_OPERAND)
		b->per_core |= is_core_event(&b->operands.at[first->index].event);
	if (term.op == OP_HAS_EVENT)
		return builder_add_number(b, !builder_lacks(b, term.args[0]));
	if (term.op == OP_IF && first->op == OP_NUMBER && !isnan(first->number))
		return term.args[first->number != 0 ? 1 : 2];
	/*
	 * Intel's formulas test "latency >= 0" to learn whether a retire latency was sampled. hstat
	 * never samples, and answering no makes them use a typical value.
	 */
	if (term.op == OP_GREATER_EQUAL && first->op == OP_LATENCY) {
		b->is_estimate = true;
		return builder_add_number(b, 0);
	}
	/* The kernel's form of those formulas is min(latency, typical). */
	if (term.op == OP_MIN && first->op == OP_LATENCY) {
		b->is_estimate = true;
		return term.args[1];
	}
	for (int i = 0; i < op_arity(term.op); i++) {
		const struct expr_term *arg = &b->terms.at[term.args[i]];

		if (builder_lacks(b, term.args[i]))
			return builder_add(
				b, (struct expr_term){ .op = OP_MISSING, .index = arg->index });
		constant = constant && arg->op == OP_NUMBER;
		numbers[i] = constant ? arg->number : 0;
	}
	return constant ? builder_add_number(b, op_apply(term.op, numbers)) : builder_add(b, term);
}

/* @named is the core PMU that an earlier operand was typed with, or NULL. */
static void keep_operand(struct formula_binding *binding, const struct operand *operand,
			 const struct pmu **named)
{
	const struct event *event = &operand->event;

	strings_addf(&binding->formula.operands, "%s", operand->name);
	if (is_core_event(event))
		binding->core_events = true;
	else
		binding->spans_pmus = true;
	vec_for_each(enc, &event->encodings) {
		if (enc->pmu && !enc->missing)
			strings_add_once(&binding->pmus, "%s", enc->pmu->name);
		if (!enc->generic || event->names_pmu)
			binding->formula.holds_for_totals = false;
	}
	if (event->names_pmu && is_core_event(event)) {
		binding->spans_pmus =
			binding->spans_pmus || (*named && *named != event->encodings.at[0].pmu);
		*named = event->encodings.at[0].pmu;
	}
}

/* Copy the terms that @root depends on, in their order. */
static void keep_needed(const struct formula_builder *b, uint32_t root,
			struct formula_binding *binding)
{
	scoped_mem uint32_t *moved = mem_new(root + 1, uint32_t);
	scoped_mem bool *needed = mem_new(root + 1, bool);
	const struct pmu *named = NULL;

	needed[root] = true;
	for (size_t i = root + 1; i--;)
		for (int arg = 0; needed[i] && arg < op_arity(b->terms.at[i].op); arg++)
			needed[b->terms.at[i].args[arg]] = true;
	for (size_t i = 0; i <= root; i++) {
		struct expr_term term = b->terms.at[i];

		if (!needed[i])
			continue;
		for (int arg = 0; arg < op_arity(term.op); arg++)
			term.args[arg] = moved[term.args[arg]];
		if (term.op == OP_OPERAND) {
			keep_operand(binding, &b->operands.at[term.index], &named);
			term.index = binding->formula.operands.n - 1;
		}
		moved[i] = binding->expr.n;
		vec_push(&binding->expr, term);
	}
}

struct formula_binding *builder_finish(const struct formula_builder *b,
				       const struct definition *def, uint32_t root)
{
	struct formula_binding *binding = mem_new(1, struct formula_binding);

	binding->def = def;
	binding->per_core = b->per_core;
	binding->per_type = b->per_type;
	binding->formula.pmu = b->core->pmu;
	binding->formula.type = b->core->type;
	if (def)
		formula_describe(&binding->formula, def);
	if (builder_lacks(b, root)) {
		const struct absence *absence = &b->absences.at[b->terms.at[root].index];

		binding->formula.why_not = binding->why_not = str_dup(absence->why);
		binding->lacking = str_dup(absence->word);
		binding->lacking_location = absence->location;
		return binding;
	}
	binding->formula.holds_for_totals = !b->per_core;
	binding->formula.expr = &binding->expr;
	binding->formula.is_estimate = b->is_estimate;
	keep_needed(b, root, binding);
	/* A metric prints on the row of its first operand, so it must have one. */
	if (!binding->formula.operands.n)
		strings_addf(&binding->formula.operands, "duration_time");
	return binding;
}

void binding_free(struct formula_binding *binding)
{
	if (!binding)
		return;
	strings_deinit(&binding->formula.operands);
	strings_deinit(&binding->pmus);
	vec_deinit(&binding->expr);
	threshold_deinit(&binding->formula.threshold);
	free(binding->name);
	free(binding->why_not);
	free(binding->lacking);
	free(binding);
}
