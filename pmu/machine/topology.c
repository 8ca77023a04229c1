// SPDX-License-Identifier: BSD-2-Clause
/* Which core, cache, cluster, die, socket and node a CPU is in. */
#include <limits.h>
#include <sys/param.h>

#include "pmu/machine/sysfs.h"
#include "util/file.h"

static struct cpuset *siblings(const struct machine *machine, struct cpu cpu)
{
	return sysfs_cpu_peers(machine, cpu, "topology/thread_siblings_list");
}

int machine_threads_per_core(const struct machine *machine, const struct pmu *core)
{
	int most = 1;

	cpuset_for_each(cpu, core ? core->cpus : machine->online) {
		scoped(cpuset) struct cpuset *threads = siblings(machine, cpu);
		scoped(cpuset) struct cpuset *online = cpuset_and(threads, machine->online);

		most = MAX(most, cpuset_count(online));
	}
	return most;
}

static int node_id(const struct machine *machine, struct cpu cpu)
{
	scoped_mem char *dir = str_fmt(CPU_DIR "/cpu%d", machine->sysfs, cpu.nr);
	scoped(strings) struct strings names = {};
	int node;

	error_free(dir_list(dir, &names));
	vec_for_each(name, &names)
		if (str_to_int(str_after(*name, "node") ?: "", 0, INT_MAX, &node))
			return node;
	return 0;
}

static int die_id(const struct machine *machine, struct cpu cpu)
{
	return sysfs_cpu_number(machine, cpu, "topology/die_id", 0);
}

static int kernel_core_id(const struct machine *machine, struct cpu cpu)
{
	return sysfs_cpu_number(machine, cpu, "topology/core_id", cpu.nr);
}

/* A device tree numbers the cores of each cluster from 0. */
static bool core_ids_repeat(const struct machine *machine, struct cpu cpu)
{
	scoped(cpuset) struct cpuset *package =
		sysfs_cpu_peers(machine, cpu, "topology/package_cpus_list");
	struct cpu first = cpuset_first(package);
	scoped(cpuset) struct cpuset *cluster =
		sysfs_cpu_peers(machine, first, "topology/cluster_cpus_list");
	scoped(cpuset) struct cpuset *threads = siblings(machine, first);
	scoped(cpuset) struct cpuset *rest = NULL;
	struct cpu next;

	cpuset_add_all(cluster, threads);
	rest = cpuset_minus(package, cluster);
	next = cpuset_first(rest);
	return next.nr >= 0 && die_id(machine, first) == die_id(machine, next) &&
	       kernel_core_id(machine, first) == kernel_core_id(machine, next);
}

/* Two cores must not share an id. Where the kernel's ids repeat, use the first CPU's number. */
static int core_id(const struct machine *machine, struct cpu cpu)
{
	scoped(cpuset) struct cpuset *threads = NULL;

	if (!core_ids_repeat(machine, cpu))
		return kernel_core_id(machine, cpu);
	threads = siblings(machine, cpu);
	return cpuset_first(threads).nr;
}

static void find_cache(const struct machine *machine, struct cpu cpu, int wanted,
		       struct topo_id *place)
{
	place->cache_level = wanted;
	place->id = -1;
	for (int index = 0;; index++) {
		scoped_mem char *level_path = str_fmt("cache/index%d/level", index);
		scoped_mem char *list_path = str_fmt("cache/index%d/shared_cpu_list", index);
		scoped(cpuset) struct cpuset *sharers = NULL;
		int level = sysfs_cpu_number(machine, cpu, level_path, 0);

		if (!level)
			return;
		if (wanted ? level != wanted : level < place->cache_level)
			continue;
		sharers = sysfs_cpu_peers(machine, cpu, list_path);
		place->cache_level = level;
		place->id = cpuset_first(sharers).nr;
	}
}

struct topo_id machine_topo_id(const struct machine *machine, struct cpu cpu, enum topo_level level,
			       int cache_level)
{
	struct topo_id place = {};

	if (level >= TOPO_SOCKET && level <= TOPO_CORE)
		place.socket = sysfs_cpu_number(machine, cpu, "topology/physical_package_id", 0);
	if (level >= TOPO_DIE && level <= TOPO_CORE)
		place.die = die_id(machine, cpu);
	switch (level) {
	case TOPO_NODE:
		place.id = node_id(machine, cpu);
		break;
	case TOPO_CLUSTER:
		place.id = sysfs_cpu_number(machine, cpu, "topology/cluster_id", 0);
		break;
	case TOPO_CACHE:
		find_cache(machine, cpu, cache_level, &place);
		break;
	case TOPO_CORE:
		place.id = core_id(machine, cpu);
		break;
	case TOPO_CPU:
		place.id = cpu.nr;
		break;
	case TOPO_CORE_TYPE:
		place.id = (int)machine_type_of(machine, cpu)->id;
		break;
	default:
		break;
	}
	return place;
}
