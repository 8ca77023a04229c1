// SPDX-License-Identifier: BSD-2-Clause
#include "count/bpf/uprobes.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "util/str.h"

/* Linux 6.6 added this kind of link. The oldest libbpf that hstat builds with does not know it. */
#define TRACE_UPROBE_MULTI 48

struct multi_link_attr {
	uint32_t prog_fd, target_fd, attach_type, link_flags;
	uint64_t path, offsets, ref_ctr_offsets, cookies;
	uint32_t count, flags, pid, unused;
};

/* Earlier kernels ignore this, and take the program for a probe of either kind. */
void uprobes_prepare(struct bpf_program *program)
{
	bpf_program__set_expected_attach_type(program, (enum bpf_attach_type)TRACE_UPROBE_MULTI);
}

static bool attach_together(struct uprobes *uprobes, const struct bpf_program *program,
			    const char *path, const struct uprobe_list *list, pid_t process)
{
	const struct multi_link_attr attr = {
		.prog_fd = bpf_program__fd(program),
		.attach_type = TRACE_UPROBE_MULTI,
		.path = (uintptr_t)path,
		.offsets = (uintptr_t)list->offsets.at,
		.cookies = (uintptr_t)list->cookies.at,
		.count = list->offsets.n,
		.pid = MAX(process, 0),
	};
	int link = (int)syscall(SYS_bpf, BPF_LINK_CREATE, &attr, sizeof(attr));

	if (link >= 0)
		vec_push(&uprobes->multi_links, link);
	return link >= 0;
}

/* The kernel waits for some grace periods as each of these is closed. */
static bool attach_singly(struct uprobes *uprobes, const struct bpf_program *program,
			  const char *path, const struct uprobe_list *list, pid_t process)
{
	for (size_t i = 0; i < list->offsets.n; i++) {
		LIBBPF_OPTS(bpf_uprobe_opts, options, .bpf_cookie = list->cookies.at[i]);
		struct bpf_link *link = bpf_program__attach_uprobe_opts(
			program, process, path, list->offsets.at[i], &options);

		if (!link)
			return false;
		vec_push(&uprobes->single_links, link);
	}
	return true;
}

struct error *uprobes_attach(struct uprobes *uprobes, const struct bpf_program *program, int file,
			     const struct uprobe_list *list, pid_t process)
{
	scoped_mem char *path = str_fmt("/proc/self/fd/%d", file);
	struct stat about = {};

	if (access("/sys/bus/event_source/devices/uprobe", F_OK))
		return error_new(ENOTSUP, "use a kernel built with CONFIG_UPROBE_EVENTS",
				 "this kernel has no uprobes");
	fstat(file, &about);

	/*
	 * The kernel looks at an instruction only once the file is mapped. If that is later, it
	 * drops a probe that it cannot serve, and tells nobody.
	 */
	void *witness = mmap(NULL, about.st_size, PROT_READ, MAP_PRIVATE, file, 0);
	bool attached = attach_together(uprobes, program, path, list, process) ||
			(errno == EINVAL && attach_singly(uprobes, program, path, list, process));
	int errnum = errno;

	if (witness != MAP_FAILED)
		munmap(witness, about.st_size);
	if (attached)
		return NULL;
	if (errnum == EACCES && !loader_lacks_privilege(errnum))
		return error_new(errnum, "run hstat as root",
				 "this kernel gives uprobes only to a process with CAP_SYS_ADMIN");
	return loader_error(errnum, "attach a uprobe");
}

void uprobes_close(struct uprobes *uprobes)
{
	vec_for_each(link, &uprobes->multi_links)
		close(*link);
	vec_for_each(link, &uprobes->single_links)
		bpf_link__destroy(*link);
	vec_deinit(&uprobes->multi_links);
	vec_deinit(&uprobes->single_links);
}
