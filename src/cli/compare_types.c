// SPDX-License-Identifier: BSD-2-Clause
#include "cli/compare_types.h"

#include <errno.h>
#include <string.h>

void pin_deinit(struct pin *pin)
{
	free(pin->name);
	cpuset_free(pin->cpus);
}

/* Whether @cpus has some of the online CPUs of @part, and then all of them. NULL has all. */
static bool takes_all(const struct machine *machine, const struct cpuset *cpus,
		      const struct cpuset *part)
{
	scoped(cpuset) struct cpuset *online = cpuset_and(part, machine->online);
	scoped(cpuset) struct cpuset *left_out = cpuset_minus(online, cpus ?: online);

	return cpuset_count(online) && !cpuset_count(left_out);
}

struct pin pin_of_cpus(const struct machine *machine, const struct cpuset *cpus)
{
	scoped(core_choice) struct core_choice choice = {};
	size_t rank = 0;

	vec_for_each(core, &machine->cores)
		if (takes_all(machine, cpus, (*core)->cpus))
			vec_push(&choice.pmus, *core);
	vec_for_each(type, &machine->types) {
		if (!takes_all(machine, cpus, (*type)->cpus))
			continue;
		vec_push(&choice.types, *type);
		rank = rank ?: (*type)->id + 1;
	}
	return (struct pin){ core_choice_name(&choice), NULL, cpuset_and(cpus, machine->online),
			     rank };
}

static void add_type(struct pins *pins, const struct machine *machine, const struct core_type *type,
		     const struct cpuset *within)
{
	if (!takes_all(machine, within, type->cpus))
		return;
	vec_push(pins, pin_of_cpus(machine, type->cpus));
	pins->at[pins->n - 1].title = type->name;
}

/* The base of several PMUs is the first by name, which is the small cores on most machines. */
static struct pins pins_of_types(const struct machine *machine, const struct cpuset *within)
{
	struct pins pins = {};

	if (!machine_is_hybrid(machine)) {
		for (size_t i = machine->types.n; i--;)
			add_type(&pins, machine, machine->types.at[i], within);
		return pins;
	}
	vec_for_each(core, &machine->cores)
		vec_for_each(type, &machine->types)
			if ((*type)->pmu == *core)
				add_type(&pins, machine, *type, within);
	return pins;
}

struct pins pins_of_machine(const struct plan *plan, const struct cpuset *within)
{
	const struct machine *machine = plan->machine;
	int left = within ? cpuset_count(within) : 0;
	struct pins pins = {};

	vec_for_each(core, &machine->cores) {
		if (!takes_all(machine, within, (*core)->cpus))
			continue;
		vec_push(&pins, pin_of_cpus(machine, (*core)->cpus));
		left -= cpuset_count((*core)->cpus);
	}
	if (pins.n > 1 && left <= 0 && plan->rows.level != TOPO_CORE_TYPE)
		return pins;
	drop_pins(&pins);
	return pins_of_types(machine, within);
}

static bool resolves(const char *word, const struct side *names)
{
	struct gate gate = { .word = (char *)word };
	struct error *err = gate_resolve(&gate, names);
	bool found = !err;

	error_free(err);
	return found;
}

static bool is_a_side(const struct record *record, const char *pin)
{
	vec_for_each(side, &record->sides)
		if (str_equal(side->pin, pin))
			return true;
	return false;
}

/* The only core type of a choice, or NULL. */
static const struct core_type *only_type(const struct core_choice *choice,
					 const struct machine *machine)
{
	const struct core_type *found = NULL;
	size_t n = 0;

	vec_for_each(type, &machine->types) {
		if (core_choice_has(choice, *type)) {
			found = *type;
			n++;
		}
	}
	return n == 1 ? found : NULL;
}

struct error *gate_name_core_type(struct gate *gate, const struct plan *plan,
				  const struct record *record, const struct side *names,
				  struct strings *words)
{
	scoped(core_choice) struct core_choice choice = {};
	const char *slash = strchr(gate->word, '/');

	if (!slash || resolves(gate->word, names))
		return NULL;

	scoped_mem char *first = str_ndup(gate->word, slash - gate->word);
	struct error *unknown = core_choice_add(&choice, plan->machine, first);
	const struct core_type *type = only_type(&choice, plan->machine);
	const struct pmu *pmu = choice.pmus.n ? choice.pmus.at[0] : type ? type->pmu : NULL;
	bool has_rows = plan->rows.level == TOPO_CORE_TYPE && !record_is_by_core_type(record);

	if (unknown) {
		error_free(unknown);
		return NULL;
	}
	if (choice.pmus.n > 1 || (choice.types.n && !type))
		return error_new(EINVAL, "write a gate for each", "%s is several core types",
				 first);
	if (type && !choice.pmus.n && !has_rows && !is_a_side(record, type->name))
		return error_new(EINVAL, "add --per-core-type",
				 "%s shares its counts with other core types", type->name);
	if (type && (has_rows || !choice.pmus.n))
		gate->core_type = type->name;
	strings_addf(words, "%s%s", pmu ? pmu->name : "", slash);
	/* A software event or a time is a core type's too, though it is not its PMU's. */
	if (gate->core_type && !resolves(words->at[words->n - 1], names))
		strings_addf(words, "%s", slash + 1);
	gate->word = words->at[words->n - 1];
	return NULL;
}
