// SPDX-License-Identifier: BSD-2-Clause
#include "count/bpf/loader.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "bpf/sum_maps.h"
#include "util/str.h"

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"
/* The log's memory is touched only when a load fails. */
#define LOG_SIZE (8 << 20)
/* What a load opens beside maps and programs: BTF, and libbpf's probes. */
#define SPARE_DESCRIPTORS 4
#define ITERATOR_CHUNK (16 << 10)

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
	/*
	 * When libbpf runs out of descriptors in a probe, it takes the feature for missing, and
	 * fails later with another error.
	 */
	if (errnum && !loader_lacks_privilege(errnum) &&
	    !can_open(descriptors_needed(*skeleton->obj)))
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

struct error *loader_read_iterator(const struct bpf_link *iterator, struct bytes *output)
{
	scoped_fd int fd = bpf_iter_create(bpf_link__fd(iterator));
	char chunk[ITERATOR_CHUNK];

	if (fd < 0)
		return loader_error(errno, "start a BPF iterator");
	for (ssize_t len; (len = read(fd, chunk, sizeof(chunk)));) {
		/* The kernel pauses an iterator after a million objects. */
		if (len < 0 && (errno == EAGAIN || errno == EINTR))
			continue;
		if (len < 0)
			return loader_error(errno, "run a BPF iterator");
		vec_resize(output, output->n + len);
		memcpy(output->at + output->n - len, chunk, len);
	}
	return NULL;
}

struct error *loader_iterate(const struct bpf_link *iterator)
{
	scoped(bytes) struct bytes output = {};

	return loader_read_iterator(iterator, &output);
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
