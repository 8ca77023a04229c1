// SPDX-License-Identifier: BSD-2-Clause
/*
 * act STEP...: a workload whose right answer can be read off its command line.
 *
 *   act on 0 work 1000 fork [ on 2 work 50 ] wait
 *
 * The table `steps` lists the steps. In an argument, % is the round of the innermost repeat.
 */
#include <err.h>
#include <fcntl.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "lib/hstat.h"
#include "util/clock.h"
#include "util/str.h"

/* The length of a round of `loop`. Most of it is no-ops, which cost an emulator nothing. */
#define LOOP_INSTRUCTIONS 100
#define LOOP_PAUSE_US 20000

struct script {
	char **words;
	size_t n;
	long round;
};

/* One thread of the workload. */
struct actor {
	VEC(pthread_t) threads;
	VEC(pid_t) children;
	struct hstat *counters;
};

struct call {
	struct actor *actor;
	const char *text;
	long number;
	struct script block;
};

static void play(struct actor *actor, struct script script);

static void write_number(const char *path, long number, int flags)
{
	scoped_fd int fd = open(path, O_WRONLY | flags, 0666);

	if (fd < 0 || dprintf(fd, "%ld\n", number) < 0)
		err(1, "%s", path);
}

static void do_on(const struct call *call)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(call->number, &cpus);
	if (sched_setaffinity(0, sizeof(cpus), &cpus))
		err(1, "CPU %ld", call->number);
}

static void do_work(const struct call *call)
{
	write_number("/proc/simpmu-work", call->number, 0);
}

static void do_loop(const struct call *call)
{
	uint64_t rounds = call->number * 1000000 / LOOP_INSTRUCTIONS;

	if (!rounds)
		return;
	/*
	 * QEMU lets a busy CPU hold up the others, and charges its instructions to their tasks too.
	 * So a parent that is still on its way to wait() must get there first.
	 */
	usleep(LOOP_PAUSE_US);
#if defined(__aarch64__)
	asm volatile("1: .rept %c1; nop; .endr; subs %0, %0, 1; b.ne 1b"
		     : "+r"(rounds)
		     : "i"(LOOP_INSTRUCTIONS - 2)
		     : "cc");
#elif defined(__x86_64__)
	asm volatile("1: .rept %c1; nop; .endr; dec %0; jnz 1b"
		     : "+r"(rounds)
		     : "i"(LOOP_INSTRUCTIONS - 2)
		     : "cc");
#else
	errx(2, "loop is not written for this architecture");
#endif
}

static void do_join(const struct call *call)
{
	scoped_mem char *path = str_fmt("%s/cgroup.procs", call->text);

	write_number(path, 0, 0);
}

static void do_mkdir(const struct call *call)
{
	if (mkdir(call->text, 0777))
		err(1, "%s", call->text);
}

static void do_rmdir(const struct call *call)
{
	if (rmdir(call->text))
		err(1, "%s", call->text);
}

static void do_say(const struct call *call)
{
	scoped_mem char *draft = str_fmt("%s.draft", call->text);

	write_number(draft, gettid(), O_CREAT | O_TRUNC);
	if (rename(draft, call->text))
		err(1, "%s", call->text);
}

static void do_await(const struct call *call)
{
	while (access(call->text, F_OK))
		usleep(10000);
}

static void do_gate(const struct call *call)
{
	scoped_fd int fd = open(call->text, O_RDONLY);

	if (fd < 0)
		err(1, "%s", call->text);
}

static void do_spin(const struct call *call)
{
	while (access(call->text, F_OK))
		continue;
}

static void do_burn(const struct call *call)
{
	uint64_t end = clock_ns(CLOCK_MONOTONIC) + call->number * NS_PER_MS;

	while (clock_ns(CLOCK_MONOTONIC) < end)
		continue;
}

static void do_sleep(const struct call *call)
{
	usleep(call->number * 1000);
}

static void do_nap(const struct call *call)
{
	usleep(1);
}

static void do_name(const struct call *call)
{
	prctl(PR_SET_NAME, call->text);
}

static void do_realtime(const struct call *call)
{
	if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 }))
		err(1, "SCHED_FIFO");
}

static void do_stop(const struct call *call)
{
	raise(SIGSTOP);
}

static void do_die(const struct call *call)
{
	raise(SIGKILL);
}

/* It is left to the kernel alone, since a sanitizer would fault on pages of its own. */
__attribute__((no_sanitize("address"))) static void do_fault(const struct call *call)
{
	const long size = getpagesize();
	volatile char *page =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (page == MAP_FAILED)
		err(1, "mmap");
	for (long i = 0; i < call->number; i++) {
		*page = 1;
		madvise((void *)page, size, MADV_DONTNEED);
	}
	munmap((void *)page, size);
}

static void do_begin(const struct call *call)
{
	hstat_region_begin(call->text);
}

static void do_end(const struct call *call)
{
	hstat_region_end(call->text);
}

/* It leaves nothing to a leak check at exit, since an error is never freed here. */
static void check(const struct hstat_error *error)
{
	if (!error)
		return;
	warnx("%s; %s", error->cause, error->hint);
	_exit(1);
}

static void do_open(const struct call *call)
{
	const char *metrics = strchr(call->text, ';');
	scoped_mem char *events = str_ndup(call->text, strcspn(call->text, ";"));

	check(hstat_open(events, metrics ? metrics + 1 : NULL, &call->actor->counters));
}

static void do_pin(const struct call *call)
{
	check(hstat_pin(call->actor->counters, call->text));
}

static void do_count(const struct call *call)
{
	hstat_start(call->actor->counters);
	play(call->actor, call->block);
	hstat_stop(call->actor->counters);
}

static void print_value(const struct hstat_value *value)
{
	printf("{\"name\": \"%s\", \"status\": %d, \"quality\": %d, \"is_metric\": %d, \"user_only\": %d",
	       value->name, value->status, value->quality, value->is_metric, value->user_only);
	if (value->core_type)
		printf(", \"core_type\": \"%s\"", value->core_type);
	if (!isnan(value->value))
		printf(", \"value\": %f", value->value);
	puts("}");
}

static void do_print(const struct call *call)
{
	struct hstat *counters = call->actor->counters;
	const struct hstat_value *value;
	const char *text;

	check(hstat_read(counters));
	printf("{\"values\": [");
	for (size_t i = 0; (value = hstat_value_at(counters, i)); i++) {
		fputs(i ? "," : "", stdout);
		print_value(hstat_find(counters, value->name, value->core_type));
	}
	printf("], \"core_types\": [");
	for (size_t i = 0; (text = hstat_core_type_at(counters, i)); i++)
		printf("%s\"%s\"", i ? "," : "", text);
	printf("], \"notices\": [");
	for (size_t i = 0; (text = hstat_notice_at(counters, i)); i++)
		printf("%s\"%s\"", i ? "," : "", text);
	puts("]}");
}

static void play_alone(struct script script)
{
	struct actor actor = {};

	play(&actor, script);
	vec_deinit(&actor.threads);
	vec_deinit(&actor.children);
	hstat_close(actor.counters);
}

static void do_fork(const struct call *call)
{
	pid_t child = fork();

	if (child < 0)
		err(1, "fork");
	if (!child) {
		play_alone(call->block);
		_exit(0);
	}
	vec_push(&call->actor->children, child);
}

static int run_vforked(void *block)
{
	play_alone(*(struct script *)block);
	return 0;
}

static void do_vfork(const struct call *call)
{
	_Alignas(16) char stack[1 << 16];
	struct script block = call->block;
	pid_t child =
		clone(run_vforked, stack + sizeof(stack), CLONE_VM | CLONE_VFORK | SIGCHLD, &block);

	if (child < 0)
		err(1, "vfork");
	vec_push(&call->actor->children, child);
}

static void *run_thread(void *block)
{
	scoped_mem struct script *script = block;

	play_alone(*script);
	return NULL;
}

static void do_thread(const struct call *call)
{
	struct script *script = mem_new(1, struct script);

	*script = call->block;
	if (pthread_create(vec_add(&call->actor->threads), NULL, run_thread, script))
		errx(1, "cannot start a thread");
}

static void do_wait(const struct call *call)
{
	int status;

	vec_for_each(thread, &call->actor->threads)
		pthread_join(*thread, NULL);
	vec_for_each(child, &call->actor->children)
		if (waitpid(*child, &status, 0) < 0 || status)
			errx(1, "a child failed");
	call->actor->threads.n = call->actor->children.n = 0;
}

static void do_exec(const struct call *call)
{
	scoped_mem char **argv = mem_new(call->block.n + 2, char *);

	argv[0] = "act";
	memcpy(argv + 1, call->block.words, call->block.n * sizeof(*argv));
	execv("/proc/self/exe", argv);
	err(1, "exec");
}

static void do_repeat(const struct call *call)
{
	struct script block = call->block;

	for (block.round = 0; block.round < call->number; block.round++)
		play(call->actor, block);
}

enum {
	ARGUMENT = 1,
	BLOCK = 2
};

static const struct step {
	const char *name;
	void (*run)(const struct call *call);
	int takes;
} steps[] = {
	{ "on", do_on, ARGUMENT },     /* move to a CPU */
	{ "work", do_work, ARGUMENT }, /* add to the rig's `work` event */
	{ "loop", do_loop, ARGUMENT }, /* run so many million instructions in user mode */
	{ "join", do_join, ARGUMENT }, /* move this process to a cgroup's directory */
	{ "mkdir", do_mkdir, ARGUMENT },
	{ "rmdir", do_rmdir, ARGUMENT },
	{ "say", do_say, ARGUMENT },	 /* make a file that holds our tid */
	{ "await", do_await, ARGUMENT }, /* sleep until a file exists */
	{ "spin", do_spin, ARGUMENT },	 /* the same, without ever sleeping */
	{ "gate", do_gate, ARGUMENT },	 /* sleep, without polling, until a FIFO has a writer */
	{ "burn", do_burn, ARGUMENT },	 /* these two take milliseconds of wall time */
	{ "sleep", do_sleep, ARGUMENT },
	{ "nap", do_nap }, /* leave the CPU for a moment */
	{ "name", do_name, ARGUMENT },
	{ "realtime", do_realtime }, /* let no ordinary task have our CPU */
	{ "stop", do_stop },	     /* until SIGCONT */
	{ "fork", do_fork, BLOCK },
	{ "vfork", do_vfork, BLOCK }, /* quicker, and waits uninterruptibly for the child */
	{ "thread", do_thread, BLOCK },
	{ "wait", do_wait }, /* for this thread's children and threads */
	{ "exec", do_exec, BLOCK },
	{ "repeat", do_repeat, ARGUMENT | BLOCK },
	{ "die", do_die },
	{ "fault", do_fault, ARGUMENT }, /* make so many page faults */

	/* These call libhstat. */
	{ "begin", do_begin, ARGUMENT },
	{ "end", do_end, ARGUMENT },
	{ "open", do_open, ARGUMENT }, /* EVENTS or EVENTS;METRICS, for this thread */
	{ "pin", do_pin, ARGUMENT },
	{ "count", do_count, BLOCK }, /* between a start and a stop */
	{ "print", do_print },	      /* the values, as JSON */
};

static const char *next_word(struct script *script)
{
	if (!script->n)
		errx(2, "the script ends too soon");
	script->n--;
	return *script->words++;
}

static char *next_argument(struct script *script)
{
	const char *word = next_word(script), *mark = strchr(word, '%');

	return mark ? str_fmt("%.*s%ld%s", (int)(mark - word), word, script->round, mark + 1) :
		      str_dup(word);
}

static struct script next_block(struct script *script)
{
	if (!str_equal(next_word(script), "["))
		errx(2, "expected [");

	struct script block = *script;

	for (int depth = 1; depth;) {
		const char *word = next_word(script);

		depth += str_equal(word, "[") - str_equal(word, "]");
	}
	block.n -= script->n + 1;
	return block;
}

static const struct step *next_step(struct script *script)
{
	const char *name = next_word(script);

	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		if (str_equal(steps[i].name, name))
			return &steps[i];
	errx(2, "no step is named %s", name);
}

static void play(struct actor *actor, struct script script)
{
	while (script.n) {
		const struct step *step = next_step(&script);
		scoped_mem char *text = step->takes & ARGUMENT ? next_argument(&script) : NULL;
		struct call call = { actor, text, text ? strtol(text, NULL, 10) : 0 };

		if (step->takes & BLOCK)
			call.block = next_block(&script);
		step->run(&call);
	}
}

int main(int argc, char **argv)
{
	play_alone((struct script){ argv + 1, argc - 1 });
	return 0;
}
