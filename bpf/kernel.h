/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * kernel.h: what every program includes first. In place of vmlinux.h, it has the few kernel fields
 * that we read; libbpf finds their real offsets at load time. Each struct that a program starts
 * from costs a search of the kernel's BTF, so the list is kept short.
 */
#pragma once

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

/* Many helpers are only for programs under a licence that is compatible with the GPL. */
char LICENSE[] SEC("license") = "Dual BSD/GPL";

#define TASK_RUNNING 0x0
#define TASK_UNINTERRUPTIBLE 0x2
#define TASK_DEAD 0x80
#define TASK_NOLOAD 0x400

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct upid {
	int nr;
	struct pid_namespace *ns;
};

struct pid {
	unsigned int level;
	struct upid numbers[1];
};

struct thread_info {
	__u32 cpu;
};

struct kernfs_node {
	const char *name;
	__u64 id;
};

struct cgroup_subsys_state {
	struct cgroup___kernel *cgroup;
	struct cgroup_subsys_state *parent;
};

/* libbpf ignores the suffix, which keeps this apart from hstat's own struct cgroup. */
struct cgroup___kernel {
	struct cgroup_subsys_state self;
	struct kernfs_node *kn;
};

struct css_set {
	struct cgroup_subsys_state *subsys[1];
};

struct task_struct {
	struct thread_info thread_info;
	unsigned int __state;
	int on_cpu;
	int exit_state;
	__u32 pid;
	__u64 start_time;
	struct task_struct *group_leader;
	struct pid *thread_pid;
	struct css_set *cgroups;
	char comm[16];
};

#pragma clang attribute pop

enum cgroup_subsys_id {
	perf_event_cgrp_id,
};

/* The context of a task iterator, whose layout is ABI. */
struct task_iteration {
	struct {
		struct seq_file *seq;
	} * meta;
	struct task_struct *task;
};
