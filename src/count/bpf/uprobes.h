/* SPDX-License-Identifier: BSD-2-Clause */
/* uprobes.h: attaches one BPF program to many instructions of a file. */
#pragma once

#include "count/bpf/loader.h"
#include "util/vec.h"

#define EVERY_PROCESS (-1)

/* All zero is empty. */
struct uprobes {
	VEC(int) multi_links;
	VEC(struct bpf_link *) single_links;
};

/* Where to attach in one file. The program gets a probe's cookie from bpf_get_attach_cookie(). */
struct uprobe_list {
	VEC(uint64_t) offsets, cookies;
};

static inline void drop_uprobe_list(struct uprobe_list *list)
{
	vec_deinit(&list->offsets);
	vec_deinit(&list->cookies);
}

/* Call it before the load. */
void uprobes_prepare(struct bpf_program *program);
must_check struct error *uprobes_attach(struct uprobes *uprobes, const struct bpf_program *program,
					int file, const struct uprobe_list *list, pid_t process);
void uprobes_close(struct uprobes *uprobes);
