// SPDX-License-Identifier: BSD-2-Clause
#include "count/bpf/sum_maps.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>

#include "count/bpf/shared_group.h"

/* Room for owners that come and go. Only a pointer's worth is allocated for each in advance. */
#define ACCOUNTS_PER_CPU 16384
#define ACCOUNTS_LIMIT (1 << 20)
/* Up to here, accounts are allocated in advance, so that no booking can fail. */
#define PREALLOCATED_BYTES (4 << 20)
#define BATCH_BYTES (128 << 10)
#define BATCH_AT_LEAST 64
#define FLUSH_TRIES 5000
#define FLUSH_NAP_US 1000

static struct bpf_map *accounts_map(const struct ledger *ledger, uint64_t epoch)
{
	return loader_map(ledger->object, epoch & 1 ? "odd_accounts" : "even_accounts");
}

void ledger_size(struct ledger *ledger, struct program program, const struct plan *plan,
		 size_t nr_columns, size_t nr_owners)
{
	size_t nr_cpus = cpuset_count(plan->machine->possible);
	size_t room = nr_owners * nr_cpus ?: MIN(ACCOUNTS_PER_CPU * nr_cpus, ACCOUNTS_LIMIT);

	*ledger = (struct ledger){
		.object = *program.skeleton->obj,
		.program = program,
		.cpus = cpuset_new(),
		.offline = cpuset_new(),
		.account_size = sizeof(struct account) + nr_columns * sizeof(struct cell),
		.epoch = 1,
	};
	bool preallocate =
		nr_owners == 1 || (nr_owners && room * ledger->account_size <= PREALLOCATED_BYTES);

	program.settings->nr_columns = nr_columns;
	program.settings->crowded = nr_owners ? UINT32_MAX : room / 2;
	for (uint64_t epoch = 0; epoch < 2; epoch++) {
		struct bpf_map *accounts = accounts_map(ledger, epoch);

		bpf_map__set_max_entries(accounts, room);
		bpf_map__set_value_size(accounts, ledger->account_size);
		bpf_map__set_map_flags(accounts, preallocate ? 0 : BPF_F_NO_PREALLOC);
	}
	bpf_map__set_value_size(loader_map(ledger->object, "blank_account"), ledger->account_size);
	bpf_map__set_max_entries(loader_map(ledger->object, "cpu_states"), bank_stride(plan));
}

struct error *ledger_load(struct ledger *ledger)
{
	TRY(loader_load(ledger->program.skeleton));
	return loader_mmap(loader_map(ledger->object, "cpu_states"), (void **)&ledger->states);
}

void ledger_close(struct ledger *ledger)
{
	if (!ledger->object)
		return;
	loader_munmap(loader_map(ledger->object, "cpu_states"), ledger->states);
	cpuset_free(ledger->cpus);
	cpuset_free(ledger->offline);
	*ledger = (struct ledger){};
}

/* Book a CPU's running slice, and move it on to our epoch. */
static struct error *flush(struct ledger *ledger, struct cpu cpu)
{
	int program = bpf_program__fd(bpf_object__find_program_by_name(ledger->object, "flush"));
	bool was_offline = false;

	__atomic_store_n(&ledger->states[cpu.nr].next_epoch, ledger->epoch, __ATOMIC_SEQ_CST);
	for (int tries = 0; tries < FLUSH_TRIES; tries++) {
		uint32_t result = FLUSH_BUSY;
		int errnum = loader_run_on(program, cpu, &result);

		if (errnum == ENXIO && !was_offline) {
			/* It may come back before it sees this, so try once more. */
			__atomic_store_n(&ledger->states[cpu.nr].epoch, ledger->epoch,
					 __ATOMIC_SEQ_CST);
			was_offline = true;
		} else if (errnum && errnum != ENXIO) {
			return loader_error(errnum, "run a BPF program on each CPU");
		} else if (errnum || result == FLUSH_DONE) {
			if (errnum)
				cpuset_add(ledger->offline, cpu);
			return NULL;
		} else {
			usleep(FLUSH_NAP_US);
		}
	}
	return error_new(EBUSY, "a real-time task may be starving that CPU",
			 "cannot read the BPF counters of CPU %d: they stay locked", cpu.nr);
}

struct error *ledger_watch(struct ledger *ledger, struct cpu cpu)
{
	cpuset_add(ledger->cpus, cpu);
	return flush(ledger, cpu);
}

struct error *ledger_turn(struct ledger *ledger)
{
	ledger->epoch++;
	cpuset_free(ledger->offline);
	ledger->offline = cpuset_new();
	cpuset_for_each(cpu, ledger->cpus)
		TRY(flush(ledger, cpu));
	return NULL;
}

struct error *ledger_drain(struct ledger *ledger, account_visitor *visit, void *context)
{
	uint64_t ended = ledger->epoch - 1;
	__u64 *left = &ledger->program.nr_accounts[ended & 1];
	int map = bpf_map__fd(accounts_map(ledger, ended));
	size_t room = MIN(*left, MAX(BATCH_BYTES / ledger->account_size, BATCH_AT_LEAST));
	scoped_mem struct account_key *keys = mem_new(room, struct account_key);
	scoped_mem char *accounts = mem_new(room * ledger->account_size, char);
	uint32_t bucket = 0;

	for (bool done = !room; !done;) {
		uint32_t n = room;

		done = bpf_map_lookup_and_delete_batch(map, &bucket, &bucket, keys, accounts, &n,
						       NULL);
		if (done && errno != ENOENT)
			return loader_error(errno, "read a BPF map");
		for (uint32_t i = 0; i < n; i++)
			visit(context, keys[i].owner, (struct cpu){ keys[i].cpu },
			      (const struct account *)(accounts + i * ledger->account_size));
	}
	*left = 0;
	return NULL;
}

void account_deliver(const struct account *account, struct cpu cpu, size_t subject,
		     const struct delivery *to)
{
	vec_for_each(counter, to->counters)
		to->read(to->context, *counter, cpu, subject, account, to->readings);
}

struct round {
	const size_t *subjects;
	const struct delivery *to;
};

static void deliver(void *context, uint64_t owner, struct cpu cpu, const struct account *account)
{
	const struct round *round = context;

	account_deliver(account, cpu, round->subjects[owner - 1], round->to);
}

struct error *ledger_deliver(struct ledger *ledger, const size_t *subjects,
			     const struct delivery *to)
{
	return ledger_drain(ledger, deliver, &(struct round){ subjects, to });
}

bool ledger_is_crowded(const struct ledger *ledger)
{
	return ledger->program.nr_accounts[ledger->epoch & 1] >= ledger->program.settings->crowded;
}

/* The kernel skips a program that is already running on that CPU, and counts how often. */
static struct error *count_misses(const struct ledger *ledger, uint64_t *ret)
{
	struct bpf_program *program;

	*ret = 0;
	bpf_object__for_each_program(program, ledger->object) {
		struct bpf_prog_info info = {};
		uint32_t size = sizeof(info);

		if (!bpf_program__autoload(program))
			continue;
		if (bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size))
			return loader_error(errno, "look at a BPF program");
		*ret += info.recursion_misses;
	}
	return NULL;
}

struct error *ledger_warn(struct ledger *ledger, const struct delivery *to)
{
	struct troubles now = *ledger->program.troubles, *before = &ledger->reported;
	scoped(notices) struct notices lost = {};
	uint64_t misses;

	TRY(count_misses(ledger, &misses));
	misses += now.collisions;
	if (now.unbooked > before->unbooked)
		notices_add(&lost, NOTICE_BPF_MAP_FULL,
			    "a BPF map was full, or memory short: %llu time slices are not counted",
			    now.unbooked - before->unbooked);
	if (now.unfollowed > before->unfollowed)
		notices_add(&lost, NOTICE_BPF_NO_MEMORY,
			    "BPF had no memory to follow %llu tasks: they are not counted",
			    now.unfollowed - before->unfollowed);
	if (misses > ledger->reported_misses)
		notices_add(&lost, NOTICE_BPF_MISSED,
			    "BPF missed %" PRIu64
			    " events that interrupted its own hooks: counts may be slightly off",
			    misses - ledger->reported_misses);
	vec_for_each(notice, &lost)
		notice_touch_all(notice, to->counters);
	notices_add_all(&to->readings->notices, &lost);
	before->unbooked = now.unbooked;
	before->unfollowed = now.unfollowed;
	ledger->reported_misses = misses;
	return NULL;
}

void account_add(const struct ledger *ledger, struct account *sum, const struct account *more)
{
	sum->ns += more->ns;
	sum->runs += more->runs;
	sum->moved += more->moved;
	for (size_t i = 0; i < ledger->program.settings->nr_columns; i++) {
		sum->cells[i].raw += more->cells[i].raw;
		sum->cells[i].enabled_ns += more->cells[i].enabled_ns;
		sum->cells[i].running_ns += more->cells[i].running_ns;
		sum->cells[i].counted_runs += more->cells[i].counted_runs;
	}
}
