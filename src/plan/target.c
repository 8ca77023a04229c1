// SPDX-License-Identifier: BSD-2-Clause
#include "plan/target.h"

const struct target target_command = {
	.name = "command",
	.description = "a command, from its exec",
	.saved_name = "command",
	.counted_as = &target_tasks,
	.bpf = BPF_FOR_CORE_EVENTS,
	.follows_tasks = true,
	.has_off_cpu = true,
};

const struct target target_tasks = {
	.name = "tasks",
	.description = "running tasks",
	.saved_name = "tasks",
	.counted_as = &target_tasks,
	.bpf = BPF_FOR_CORE_EVENTS,
	.follows_tasks = true,
	.has_off_cpu = true,
	.subject_key = "thread",
	.id_key = "tid",
	.opened_for = "task",
};

const struct target target_processes = {
	.counted_as = &target_tasks,
	.follows_tasks = true,
	.subject_key = "process",
	.id_key = "pid",
};

const struct target target_every_task = {
	.name = "every-task",
	.description = "every task",
	.saved_name = "all tasks",
	.counted_as = &target_tasks,
	.bpf = BPF_NEVER,
	.follows_tasks = true,
};

const struct target target_cpus = {
	.name = "cpus",
	.description = "all that runs",
	.saved_name = "CPUs",
	.counted_as = &target_cpus,
};

const struct target target_cgroups = {
	.name = "cgroups",
	.counted_as = &target_cgroups,
	.has_off_cpu = true,
	.subject_key = "cgroup",
	.opened_for = "cgroup",
};

const struct target target_functions = {
	.name = "functions",
	.counted_as = &target_functions,
	.bpf = BPF_ALWAYS,
	.subject_key = "function",
	.option = "--function",
	.has_runs = true,
	.has_calls = true,
};

const struct target target_regions = {
	.name = "regions",
	.counted_as = &target_regions,
	.bpf = BPF_NEVER,
	.subject_key = "region",
	.opened_for = "task",
	.option = "--regions",
	.has_runs = true,
	.has_calls = true,
};

const struct target target_progs = {
	.name = "progs",
	.description = "BPF programs",
	.saved_name = "BPF programs",
	.counted_as = &target_progs,
	.bpf = BPF_ALWAYS,
	.subject_key = "prog",
	.id_key = "prog_id",
	.option = "-b",
	.has_runs = true,
};
