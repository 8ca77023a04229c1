/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * loader.h: libbpf's steps of loading, attaching and running, with errors in place of its messages.
 */
#pragma once

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "count/bpf/loader_error.h"
#include "pmu/machine/cpuset.h"
#include "util/vec.h"

DEFINE_SCOPED(bpf_link, struct bpf_link *, bpf_link__destroy)

/* Open the skeleton NAME_bpf. That only reads what is built in, so only memory can fail. */
#define loader_open(name) \
	(libbpf_set_print(NULL), (struct name##_bpf *)mem_check(name##_bpf__open()))

must_check struct error *loader_load(struct bpf_object_skeleton *skeleton);

/* Attach a program where its section says, unless it is not loaded. */
must_check struct error *loader_attach(const struct bpf_program *program, struct bpf_link **ret);
must_check struct error *loader_attach_to(const struct bpf_program *program, const char *tracepoint,
					  struct bpf_link **ret);

struct bytes {
	VEC_FIELDS(char);
};

DEFINE_SCOPED_STRUCT(bytes, vec_deinit)

/* Run an iterator to its end, and append what it writes to @output. */
must_check struct error *loader_read_iterator(const struct bpf_link *iterator,
					      struct bytes *output);
/* The same, but what it writes is dropped. */
must_check struct error *loader_iterate(const struct bpf_link *iterator);

/* Run a raw_tp program once on a CPU. Returns 0 or an errno, which is ENXIO if that is offline. */
int loader_run_on(int program_fd, struct cpu cpu, uint32_t *ret);

/* A map that our own object is known to have. */
static inline struct bpf_map *loader_map(const struct bpf_object *object, const char *name)
{
	return bpf_object__find_map_by_name(object, name);
}

/* All of an array with BPF_F_MMAPABLE, for reading and writing. loader_munmap() accepts NULL. */
must_check struct error *loader_mmap(const struct bpf_map *array, void **ret);
void loader_munmap(const struct bpf_map *array, void *memory);

/* Add a ring buffer to @rings, which is made if it is NULL. */
must_check struct error *loader_listen(struct ring_buffer **rings, const struct bpf_map *ring,
				       ring_buffer_sample_fn take, void *context);
/* Hand all waiting records to their callbacks. @rings may be NULL. */
must_check struct error *loader_consume(struct ring_buffer *rings);
