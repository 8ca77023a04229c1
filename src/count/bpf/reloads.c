// SPDX-License-Identifier: BSD-2-Clause
/* The kernel announces each program that it compiles as the symbol bpf_prog_TAG_NAME. */
#include "count/bpf/reloads.h"

#include <errno.h>
#include <linux/perf_event.h>

#include "count/bpf/loader.h"
#include "count/bpf/event_array.h"
#include "count/target/prog_list.h"

#define BUFFER_PAGES 4
#define NAME_OFFSET (sizeof("bpf_prog_") + 2 * (size_t)BPF_TAG_SIZE)

struct ksymbol_record {
	struct perf_event_header header;
	uint64_t address;
	uint32_t size;
	uint16_t type, flags;
	char symbol[];
};

struct reloads {
	const struct strings *wanted;
	struct strings *found;
	int map_fd;
	struct perf_buffer *buffer;
};

static bool loads(const struct perf_event_header *header, const char *name)
{
	const struct ksymbol_record *record = (const void *)header;

	return header->type == PERF_RECORD_KSYMBOL &&
	       !(record->flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER) &&
	       str_after(record->symbol, "bpf_prog_") && strlen(record->symbol) > NAME_OFFSET &&
	       prog_name_matches(record->symbol + NAME_OFFSET, name);
}

static enum bpf_perf_event_ret on_record(void *context, int cpu, struct perf_event_header *header)
{
	struct reloads *reloads = context;

	vec_for_each(name, reloads->wanted)
		if (header->type == PERF_RECORD_LOST || loads(header, *name))
			strings_add_once(reloads->found, "%s", *name);
	return LIBBPF_PERF_EVENT_CONT;
}

struct error *reloads_open(const struct strings *names, struct reloads **ret)
{
	struct perf_event_attr attr = { .size = sizeof(attr),
					.type = PERF_TYPE_SOFTWARE,
					.config = PERF_COUNT_SW_DUMMY,
					.ksymbol = true,
					.watermark = true,
					.wakeup_watermark = 1 };
	scoped_fd int map = -1;
	scoped_mem struct reloads *reloads = mem_new(1, struct reloads);

	TRY(event_array_new(libbpf_num_possible_cpus(), &map));
	reloads->buffer = perf_buffer__new_raw(map, BUFFER_PAGES, &attr, on_record, reloads, NULL);
	if (!reloads->buffer)
		return loader_error(errno, "listen for new BPF programs");
	reloads->wanted = names;
	reloads->map_fd = take_fd(&map);
	*ret = take_ptr(&reloads);
	return NULL;
}

void reloads_close(struct reloads *reloads)
{
	if (!reloads)
		return;
	perf_buffer__free(reloads->buffer);
	close(reloads->map_fd);
	free(reloads);
}

int reloads_fd(const struct reloads *reloads)
{
	return perf_buffer__epoll_fd(reloads->buffer);
}

void reloads_take(struct reloads *reloads, struct strings *names)
{
	reloads->found = names;
	perf_buffer__consume(reloads->buffer);
}
