// SPDX-License-Identifier: BSD-2-Clause
#include "count/bpf/loader.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/utsname.h>

#include "bpf/shared.h"
#include "count/privilege.h"
#include "util/str.h"

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"
#define OLDEST_KERNEL "5.18"
#define KERNEL_HINT "hstat's BPF programs need Linux " OLDEST_KERNEL " or later"
/* Only touched when a load fails. */
#define LOG_SIZE (8 << 20)
/* What a load opens beside maps and programs: BTF, and libbpf's probes. */
#define SPARE_DESCRIPTORS 4

/* The capabilities that BPF needs and this process lacks, or NULL. */
static const char *missing_capabilities(void)
{
	if (privilege_has(CAP_BPF))
		return privilege_has(CAP_PERFMON) ? NULL : "CAP_PERFMON";
	return privilege_has(CAP_PERFMON) ? "CAP_BPF" : "CAP_BPF and CAP_PERFMON";
}

static bool lacks_privilege(int errnum)
{
	return (errnum == EPERM || errnum == EACCES) && missing_capabilities();
}

/* Only for advice after a failure: an older kernel may have had all that we need backported. */
static const char *hint_if_old(const char *otherwise)
{
	struct utsname kernel;

	return !uname(&kernel) && strverscmp(kernel.release, OLDEST_KERNEL) < 0 ? KERNEL_HINT :
										  otherwise;
}

struct error *loader_error(int errnum, const char *what)
{
	if (lacks_privilege(errnum)) {
		scoped_mem char *advice = privilege_advice(missing_capabilities());

		return error_new(errnum, advice, "this process lacks %s, which BPF needs",
				 missing_capabilities());
	}
	switch (errnum) {
	case ENOSYS:
		return error_new(errnum,
				 "it is built without CONFIG_BPF_SYSCALL, or a filter hides it",
				 "this kernel has no bpf() system call");
	case EMFILE:
		return error_new(errnum, "raise ulimit -Hn",
				 "cannot %s: the limit of %llu open files is too low", what,
				 privilege_file_limit());
	case EPERM:
	case EACCES:
		return error_sys(errnum, "a container, lockdown or a security policy may forbid it",
				 "cannot %s", what);
	default:
		return error_sys(errnum, errnum == EINVAL ? hint_if_old(NULL) : NULL, "cannot %s",
				 what);
	}
}

struct error *loader_check_kernel(void)
{
	if (libbpf_probe_bpf_helper(BPF_PROG_TYPE_RAW_TRACEPOINT, BPF_FUNC_loop, NULL))
		return NULL;
	return error_new(ENOTSUP, KERNEL_HINT, "this kernel is too old: it has no bpf_loop()");
}

/* The verifier's last words before its statistics, or NULL. */
static char *last_complaint(const char *log)
{
	scoped(strings) struct strings lines = {};

	strings_split(&lines, log, '\n');
	for (size_t i = lines.n; i--;)
		if (*lines.at[i] && !str_after(lines.at[i], "processed "))
			return str_excerpt(lines.at[i]);
	return NULL;
}

struct error *loader_refusal(int errnum, const char *log)
{
	scoped_mem char *complaint = last_complaint(log);

	if (lacks_privilege(errnum) || errnum == EMFILE)
		return loader_error(errnum, "load a BPF program");
	TRY(loader_check_kernel());
	if (privilege_is_locked_down())
		return error_new(errnum, "boot without lockdown=confidentiality",
				 "kernel lockdown forbids BPF programs to read the kernel's data");
	/* libbpf writes the name of what it could not relocate into the log. */
	if (strstr(log, "perf_event_cgrp_id"))
		return error_new(ENOTSUP, "use a kernel built with CONFIG_CGROUP_PERF",
				 "this kernel has no perf_event cgroup controller");
	if (!complaint)
		return loader_error(errnum, "load a BPF program");
	return error_new(
		errnum,
		hint_if_old("its build or its lockdown mode may forbid what the program does"),
		"the kernel refuses hstat's BPF program: %s", complaint);
}

static size_t descriptors_needed(const struct bpf_object *object)
{
	struct bpf_program *program;
	struct bpf_map *map;
	size_t n = SPARE_DESCRIPTORS;

	bpf_object__for_each_map(map, object)
		n++;
	bpf_object__for_each_program(program, object)
		n += bpf_program__autoload(program);
	return n;
}

static bool can_open(size_t nr_descriptors)
{
	scoped_mem int *fds = mem_new(nr_descriptors, int);
	size_t n = 0;

	while (n < nr_descriptors && (fds[n] = open("/", O_PATH | O_CLOEXEC)) >= 0)
		n++;
	for (size_t i = 0; i < n; i++)
		close(fds[i]);
	return n == nr_descriptors;
}

/* If its probe for mapped arrays fails, libbpf goes on with variables that no program sees. */
static struct error *check_variables(const struct bpf_object *object)
{
	if (bpf_map__map_flags(loader_map(object, ".bss")) & BPF_F_MMAPABLE)
		return NULL;
	if (!can_open(SPARE_DESCRIPTORS))
		return loader_error(EMFILE, "load a BPF program");
	return error_new(ENOTSUP, "memory may be short",
			 "cannot map a BPF program's variables into memory");
}

struct error *loader_load(struct bpf_object_skeleton *skeleton)
{
	scoped_mem char *log = mem_new(LOG_SIZE, char);
	struct bpf_program *program;

	bpf_object__for_each_program(program, *skeleton->obj)
		bpf_program__set_log_buf(program, log, LOG_SIZE);

	int errnum = -bpf_object__load_skeleton(skeleton);

	if (errnum == ESRCH && access(KERNEL_BTF, F_OK))
		return error_new(ENOENT, "use a kernel built with CONFIG_DEBUG_INFO_BTF",
				 "this kernel does not describe its types in " KERNEL_BTF);
	/* libbpf takes a probe that got no descriptor for a missing feature, and fails elsewhere.
	 */
	if (errnum && !lacks_privilege(errnum) && !can_open(descriptors_needed(*skeleton->obj)))
		errnum = EMFILE;
	return errnum ? loader_refusal(errnum, log) : check_variables(*skeleton->obj);
}

static struct error *attached(struct bpf_link *link, const char *hook, struct bpf_link **ret)
{
	if (!link) {
		int errnum = errno;
		scoped_mem char *what = str_fmt("attach a BPF program to %s", hook);

		return loader_error(errnum, what);
	}
	*ret = link;
	return NULL;
}

struct error *loader_attach(const struct bpf_program *program, struct bpf_link **ret)
{
	if (!bpf_program__autoload(program))
		return NULL;
	return attached(bpf_program__attach(program), bpf_program__section_name(program), ret);
}

struct error *loader_attach_to(const struct bpf_program *program, const char *tracepoint,
			       struct bpf_link **ret)
{
	return attached(bpf_program__attach_raw_tracepoint(program, tracepoint), tracepoint, ret);
}

struct error *loader_iterate(const struct bpf_link *iterator)
{
	scoped_fd int fd = bpf_iter_create(bpf_link__fd(iterator));
	char none;

	if (fd < 0)
		return loader_error(errno, "start a BPF iterator");
	/* Our iterators write nothing. The kernel pauses one after a million objects. */
	while (read(fd, &none, sizeof(none)) < 0)
		if (errno != EAGAIN && errno != EINTR)
			return loader_error(errno, "run a BPF iterator");
	return NULL;
}

int loader_run_on(int program_fd, struct cpu cpu, uint32_t *ret)
{
	const uint64_t arguments[FLUSH_ARGUMENTS] = { NOT_A_CPU };
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = arguments, .ctx_size_in = sizeof(arguments),
		    .flags = BPF_F_TEST_RUN_ON_CPU, .cpu = cpu.nr);

	if (bpf_prog_test_run_opts(program_fd, &run))
		return errno;
	*ret = run.retval;
	return 0;
}

static size_t array_size(const struct bpf_map *array)
{
	return (size_t)bpf_map__max_entries(array) * bpf_map__value_size(array);
}

struct error *loader_mmap(const struct bpf_map *array, void **ret)
{
	void *memory = mmap(NULL, array_size(array), PROT_READ | PROT_WRITE, MAP_SHARED,
			    bpf_map__fd(array), 0);

	if (memory == MAP_FAILED)
		return loader_error(errno, "map a BPF array into memory");
	*ret = memory;
	return NULL;
}

void loader_munmap(const struct bpf_map *array, void *memory)
{
	if (memory)
		munmap(memory, array_size(array));
}

struct error *loader_listen(struct ring_buffer **rings, const struct bpf_map *ring,
			    ring_buffer_sample_fn take, void *context)
{
	bool failed;

	if (*rings) {
		failed = ring_buffer__add(*rings, bpf_map__fd(ring), take, context);
	} else {
		*rings = ring_buffer__new(bpf_map__fd(ring), take, context, NULL);
		failed = !*rings;
	}
	return failed ? loader_error(errno, "open a BPF ring buffer") : NULL;
}

struct error *loader_consume(struct ring_buffer *rings)
{
	if (rings && ring_buffer__consume(rings) < 0)
		return loader_error(errno, "read a BPF ring buffer");
	return NULL;
}
