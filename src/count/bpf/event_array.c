// SPDX-License-Identifier: BSD-2-Clause
#include "count/bpf/event_array.h"

#include <errno.h>

#include "count/bpf/loader.h"
#include "count/backend.h"

#define VALUE_SIZE ((int)sizeof(struct bpf_perf_event_value))
#define ENABLED_AT ((int)offsetof(struct bpf_perf_event_value, enabled) - VALUE_SIZE)

struct error *event_array_new(size_t nr_slots, int *ret)
{
	LIBBPF_OPTS(bpf_map_create_opts, options, .map_flags = BPF_F_PRESERVE_ELEMS);
	int fd = bpf_map_create(BPF_MAP_TYPE_PERF_EVENT_ARRAY, "hstat_bank", sizeof(uint32_t),
				sizeof(uint32_t), nr_slots, &options);

	if (fd < 0)
		return loader_error(errno, "make a BPF array of counters");
	*ret = fd;
	return NULL;
}

/*
 * Load a program that returns the enabled time of the event in its CPU's slot, or 0. It is
 * assembled here because a skeleton takes ten times as long to load, and each array needs its own
 * copy.
 */
static struct error *load_time_reader(int array_fd, int *ret)
{
	const struct bpf_insn code[] = {
		/* bpf_perf_event_read_value(array, BPF_F_CURRENT_CPU, &value, sizeof(value)); */
		{ BPF_LD | BPF_DW, BPF_REG_1, BPF_PSEUDO_MAP_FD, .imm = array_fd },
		{ 0 },
		{ BPF_ALU | BPF_MOV, BPF_REG_2, .imm = -1 },
		{ BPF_ALU64 | BPF_MOV | BPF_X, BPF_REG_3, BPF_REG_10 },
		{ BPF_ALU64 | BPF_ADD, BPF_REG_3, .imm = -VALUE_SIZE },
		{ BPF_ALU64 | BPF_MOV, BPF_REG_4, .imm = VALUE_SIZE },
		{ BPF_JMP | BPF_CALL, .imm = BPF_FUNC_perf_event_read_value },
		/* return value.enabled; */
		{ BPF_LDX | BPF_MEM | BPF_DW, BPF_REG_0, BPF_REG_10, .off = ENABLED_AT },
		{ BPF_JMP | BPF_EXIT },
	};
	char log[4096] = "";
	LIBBPF_OPTS(bpf_prog_load_opts, options, .log_buf = log, .log_size = sizeof(log));
	int fd = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, "hstat_enabled", "Dual BSD/GPL", code,
			       ARRAY_SIZE(code), &options);

	if (fd >= 0) {
		*ret = fd;
		return NULL;
	}
	if (strstr(log, "bpf_perf_event_read_value#") && errno == EINVAL)
		return error_new(EINVAL, "its build or its lockdown mode forbids that helper",
				 "the kernel refuses bpf_perf_event_read_value to BPF programs");
	return loader_refusal(errno, log);
}

struct error *event_array_live_cpus(int array_fd, const struct cpuset *cpus, struct cpuset **ret)
{
	scoped(cpuset) struct cpuset *live = cpuset_new();
	scoped_fd int program = -1;

	TRY(load_time_reader(array_fd, &program));
	cpuset_for_each(cpu, cpus) {
		uint32_t before = 0, after = 0;
		int errnum =
			loader_run_on(program, cpu, &before) ?: loader_run_on(program, cpu, &after);

		if (errnum && errnum != ENXIO)
			return loader_error(errnum, "run a BPF program on each CPU");
		if (!errnum && before != after)
			cpuset_add(live, cpu);
	}
	*ret = take_ptr(&live);
	return NULL;
}

struct error *bpf_counters_check(void)
{
	scoped_fd int array = -1, program = -1;

	libbpf_set_print(NULL);
	TRY(loader_check_kernel());
	TRY(event_array_new(1, &array));
	return load_time_reader(array, &program);
}
