// SPDX-License-Identifier: BSD-2-Clause
/* The smallest programs that use what BPF counting needs of a kernel. They are never attached. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

char LICENSE[] SEC("license") = "Dual BSD/GPL";

struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(max_entries, 1);
	__uint(map_flags, BPF_F_PRESERVE_ELEMS);
	__type(key, __u32);
	__type(value, __u32);
} counters SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_TASK_STORAGE);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__type(key, int);
	__type(value, __u64);
} marks SEC(".maps");

static long read_one(__u64 index, void *unused)
{
	struct bpf_perf_event_value value;

	bpf_perf_event_read_value(&counters, index, &value, sizeof(value));
	return 0;
}

SEC("raw_tp")
int read_counter(void *ctx)
{
	bpf_loop(1, read_one, 0, 0);
	return 0;
}

SEC("tp_btf/sched_switch")
int on_switch(void *ctx)
{
	bpf_task_storage_get(&marks, bpf_get_current_task_btf(), 0, 0);
	return 0;
}
