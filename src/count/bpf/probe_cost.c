// SPDX-License-Identifier: BSD-2-Clause
#include "count/bpf/probe_cost.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sched.h>

#include "count/code/mappings.h"

/* The cheapest round counts: the first has cold caches, and any may have an interrupt. */
#define ROUNDS 4
#define CALLS_PER_ROUND 8

/* The kernel steps through its first instruction, as it does through most. */
#if defined(__x86_64__)
#define FIRST_INSTRUCTION "mov %rdi, %rax"
#elif defined(__aarch64__)
#define FIRST_INSTRUCTION "mov x9, x0"
#endif

#ifdef FIRST_INSTRUCTION
__asm__(".pushsection .text\n"
	".balign 16\n"
	".type hstat_empty_function, %function\n"
	"hstat_empty_function: " FIRST_INSTRUCTION "\n"
	"hstat_empty_function_exit: ret\n"
	".popsection");
__attribute__((visibility("hidden"))) void hstat_empty_function(void),
	hstat_empty_function_exit(void);
#else
/* binary_open() takes no file on such a machine. */
#define hstat_empty_function abort
#define hstat_empty_function_exit abort
#endif

const struct site_roles calibration_sites[NR_CALIBRATION_SITES] = {
	{ .enters = 1, .calibrates = true },
	{ .exits = 1, .calibrates = true },
};

static struct error *probe_empty_function(struct uprobes *uprobes,
					  const struct bpf_program *on_site)
{
	const uint64_t addresses[NR_CALIBRATION_SITES] = { (uintptr_t)hstat_empty_function,
							   (uintptr_t)hstat_empty_function_exit };
	scoped(mappings) struct mappings mappings = {};
	scoped(uprobe_list) struct uprobe_list list = {};
	scoped_fd int self = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);

	if (self < 0)
		return error_sys(errno, NULL, "cannot open /proc/self/exe");
	TRY(mappings_read(getpid(), &mappings));
	vec_for_each(mapping, &mappings)
		for (size_t i = 0; i < NR_CALIBRATION_SITES; i++) {
			if (addresses[i] < mapping->start || addresses[i] >= mapping->end)
				continue;
			vec_push(&list.offsets, addresses[i] - mapping->start + mapping->offset);
			vec_push(&list.cookies, i);
		}
	return uprobes_attach(uprobes, on_site, self, &list, getpid());
}

struct round {
	struct probe_costs *costs;
	const struct bpf_reader *reader;
};

static void keep_cheapest(void *context, uint64_t subject_id, struct cpu cpu,
			  const struct slice_sum *sum)
{
	const struct round *round = context;
	const struct core_type *type = machine_type_of(round->reader->plan->machine, cpu);
	size_t n = round->reader->nr_values;

	if (!type || !sum->probes)
		return;

	struct probe_cost **cost = &round->costs->at[type->id];

	if (!*cost) {
		*cost = mem_check(malloc(sizeof(**cost) + n * sizeof(double)));
		(*cost)->ns = INFINITY;
		for (size_t i = 0; i < n; i++)
			(*cost)->values[i] = INFINITY;
	}
	(*cost)->ns = fmin((*cost)->ns, (double)sum->ns / (double)sum->probes);
	for (size_t i = 0; i < n; i++) {
		const struct value_sum *value = &sum->values[i];

		if (value->running_ns && value->running_ns >= value->enabled_ns)
			(*cost)->values[i] =
				fmin((*cost)->values[i], (double)value->raw / (double)sum->probes);
	}
}

/* Our own affinity, and room for another. */
struct affinity {
	size_t size;
	cpu_set_t *before, *now;
};

static void drop_affinity(struct affinity *affinity)
{
	sched_setaffinity(0, affinity->size, affinity->before);
	free(affinity->before);
	free(affinity->now);
}

static bool move_to(struct affinity *affinity, const struct cpuset *cpus)
{
	CPU_ZERO_S(affinity->size, affinity->now);
	cpuset_for_each(cpu, cpus)
		CPU_SET_S(cpu.nr, affinity->size, affinity->now);
	return !sched_setaffinity(0, affinity->size, affinity->now);
}

struct error *probe_costs_measure(struct probe_costs *costs, struct bpf_reader *reader,
				  struct uprobes *uprobes, const struct bpf_program *on_site)
{
	const struct machine *machine = reader->plan->machine;
	size_t size = CPU_ALLOC_SIZE(nr_cpu_ids(reader->plan));
	scoped(affinity) struct affinity affinity = { size, (cpu_set_t *)mem_new(size, char),
						      (cpu_set_t *)mem_new(size, char) };

	if (sched_getaffinity(0, size, affinity.before))
		return error_sys(errno, NULL, "cannot read hstat's own affinity");
	TRY(probe_empty_function(uprobes, on_site));
	vec_resize(costs, machine->types.n);
	for (int round = 0; round < ROUNDS; round++) {
		vec_for_each(type, &machine->types) {
			scoped(cpuset) struct cpuset *cpus =
				cpuset_and((*type)->cpus, reader->maps.cpus);

			if (!move_to(&affinity, cpus))
				continue;
			for (int call = 0; call < CALLS_PER_ROUND; call++)
				hstat_empty_function();
		}
		TRY(sum_maps_swap(&reader->maps));
		TRY(sum_maps_collect(&reader->maps, keep_cheapest,
				     &(struct round){ costs, reader }));
	}
	return NULL;
}

void probe_costs_deinit(struct probe_costs *costs)
{
	vec_for_each(cost, costs)
		free(*cost);
	vec_deinit(costs);
}

/* The cost on the CPU's own core type, or else on any other; NULL if none was measured. */
static const struct probe_cost *cost_on(const struct probe_costs *costs,
					const struct core_type *type)
{
	if (type && type->id < costs->n && costs->at[type->id])
		return costs->at[type->id];
	vec_for_each(cost, costs)
		if (*cost)
			return *cost;
	return NULL;
}

/* An event that had no counter during the calibration is taken to grow with time. */
void probe_costs_charge(const struct probe_costs *costs, const struct bpf_reader *reader,
			uint64_t nr_probes, struct reading *reading)
{
	const struct probe_cost *cost =
		cost_on(costs, machine_type_of(reader->plan->machine, reading->cpu));

	if (!cost || !reading->enabled_ns ||
	    reader->plan->counters.at[reading->counter].role == ROLE_RESIDENCY)
		return;

	double each = cost->values[reader->index_of[reading->counter]];

	if (isinf(each))
		each = reading->running_ns ?
			       cost->ns * (double)reading->raw / (double)reading->running_ns :
			       0;
	reading->overhead = (float)(each * (double)nr_probes);
	reading->overhead_ns = (float)(cost->ns * (double)nr_probes);
}
