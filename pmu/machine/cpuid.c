// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/machine/cpuid.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

struct query {
	uint32_t leaf;
	struct cpuid answer;
};

static void *ask_here(void *context)
{
#ifdef __x86_64__
	struct query *query = context;
	struct cpuid *regs = &query->answer;

	__get_cpuid_count(query->leaf, 0, &regs->eax, &regs->ebx, &regs->ecx, &regs->edx);
#endif
	return NULL;
}

/* A thread goes there, so that the caller keeps its own affinity and gets all of its signals. */
static void ask_on(struct cpu cpu, struct query *query)
{
	size_t size = CPU_ALLOC_SIZE(cpu.nr + 1);
	scoped_mem cpu_set_t *only = mem_check(calloc(1, size));
	pthread_attr_t attr;
	pthread_t thread;
	sigset_t signals;

	CPU_SET_S(cpu.nr, size, only);
	sigfillset(&signals);
	pthread_attr_init(&attr);
	if (!pthread_attr_setaffinity_np(&attr, size, only) &&
	    !pthread_attr_setsigmask_np(&attr, &signals) &&
	    !pthread_create(&thread, &attr, ask_here, query))
		pthread_join(thread, NULL);
	pthread_attr_destroy(&attr);
}

static struct cpuid read_fixture(const struct machine *machine, struct cpu cpu, uint32_t leaf)
{
	scoped_mem char *path = str_fmt("cpuid/%#x", leaf);
	scoped_mem char *text = machine_cpu_file(machine, cpu, path);
	scoped(strings) struct strings words = {};
	uint64_t regs[4] = {};

	strings_split(&words, text ?: "", ' ');
	for (size_t i = 0; i < words.n && i < ARRAY_SIZE(regs); i++)
		str_to_u64(words.at[i], 16, &regs[i]);
	return (struct cpuid){ regs[0], regs[1], regs[2], regs[3] };
}

struct cpuid machine_cpuid(const struct machine *machine, struct cpu cpu, uint32_t leaf)
{
	struct query query = { leaf };

	if (!machine->is_real)
		return read_fixture(machine, cpu.nr < 0 ? cpuset_first(machine->online) : cpu,
				    leaf);
	if (cpu.nr < 0)
		ask_here(&query);
	else
		ask_on(cpu, &query);
	return query.answer;
}
