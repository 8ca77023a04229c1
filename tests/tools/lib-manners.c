// SPDX-License-Identifier: BSD-2-Clause
/*
 * lib-manners CHECK EVENTS: checks one promise that libhstat makes to its host, and says what is
 * wrong if it is broken. The table `checks` lists them. Some are meant to run under hstat
 * --regions.
 */
#include <dirent.h>
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "lib/hstat.h"
#include "util/mem.h"

#define EXPECT(condition) ((condition) ? (void)0 : errx(1, "line %d: %s", __LINE__, #condition))

static const char *events;

/* The allocator counts its calls, and from a chosen one on it fails. A sanitizer has its own. */
static atomic_long nr_allocations, first_to_fail;

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HAS_SANITIZER
#endif
#endif

#ifndef HAS_SANITIZER
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nmemb, size_t size);
void *__libc_realloc(void *ptr, size_t size);

static bool fails(void)
{
	if (++nr_allocations < first_to_fail || !first_to_fail)
		return false;
	errno = ENOMEM;
	return true;
}

void *malloc(size_t size)
{
	return fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size)
{
	return fails() ? NULL : __libc_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size)
{
	return fails() ? NULL : __libc_realloc(ptr, size);
}

/* The C library calls these by name, and so a setenv() that is undone again shows too. */
int setenv(const char *name, const char *value, int replace)
{
	errx(1, "%s was set", name);
}
#endif

static void succeed(struct hstat_error *error)
{
	if (error)
		errx(1, "%s; %s", error->cause, error->hint);
}

static void fail_with(struct hstat_error *error, int errnum)
{
	EXPECT(error && error->errnum == errnum && *error->cause && error->hint);
	hstat_error_free(error);
}

static struct hstat *open_events(void)
{
	struct hstat *hstat;

	succeed(hstat_open(events, NULL, &hstat));
	return hstat;
}

static const struct hstat_value *count_once(struct hstat *hstat)
{
	hstat_start(hstat);
	getppid();
	hstat_stop(hstat);
	succeed(hstat_read(hstat));
	return hstat_value_at(hstat, 0);
}

/* Those that an exec would close, and those that it would not. */
static int count_descriptors(bool closing)
{
	int n = 0;

	for (int fd = 0; fd < 1024; fd++) {
		int flags = fcntl(fd, F_GETFD);

		n += flags >= 0 && !!(flags & FD_CLOEXEC) == closing;
	}
	return n;
}

static void check_state(void)
{
	const int closing = count_descriptors(true), kept = count_descriptors(false);
	sigset_t blocked = {}, blocked_after = {};
	cpu_set_t cpus, cpus_after;
	struct hstat *hstat;

	setlocale(LC_ALL, "");
	sigprocmask(SIG_BLOCK, NULL, &blocked);
	sched_getaffinity(0, sizeof(cpus), &cpus);
	hstat = open_events();
	EXPECT(count_once(hstat)->status == HSTAT_COUNTED);
	EXPECT(count_descriptors(true) > closing && count_descriptors(false) == kept);
	succeed(hstat_pin(hstat, hstat_core_type_at(hstat, 0)));
	succeed(hstat_pin(hstat, NULL));
	hstat_close(hstat);

	sigprocmask(SIG_BLOCK, NULL, &blocked_after);
	sched_getaffinity(0, sizeof(cpus), &cpus_after);
	EXPECT(count_descriptors(true) == closing);
	EXPECT(CPU_EQUAL(&cpus, &cpus_after) && !memcmp(&blocked, &blocked_after, sizeof(blocked)));
	EXPECT(uselocale(NULL) == LC_GLOBAL_LOCALE);
}

static void check_quiet(void)
{
	struct hstat *hstat = open_events();
	long before = 0;

	for (int round = 0; round < 20; round++) {
		errno = EDOM;
		hstat_region_begin("quiet");
		hstat_start(hstat);
		sched_yield();
		usleep(round % 2);
		hstat_stop(hstat);
		hstat_region_end("quiet");
		EXPECT(errno == EDOM);
		EXPECT(!round || nr_allocations == before);
		before = nr_allocations;
	}
	hstat_close(hstat);
}

static void *misuse(void *hstat)
{
	hstat_start(hstat);
	hstat_stop(hstat);
	fail_with(hstat_pin(hstat, NULL), EPERM);
	return NULL;
}

static void check_misuse(void)
{
	struct hstat *hstat = open_events(), *untouched = NULL;
	pthread_t thread;

	fail_with(hstat_open("{task-clock", NULL, &untouched), EINVAL);
	fail_with(hstat_open("user_time", NULL, &untouched), EINVAL);
	EXPECT(!untouched && !hstat_value_at(hstat, 0) && !hstat_notice_at(hstat, 0));
	hstat_start(hstat);
	fail_with(hstat_read(hstat), EBUSY);
	hstat_stop(hstat);
	EXPECT(count_once(hstat) && !hstat_find(hstat, "no such", NULL) &&
	       !hstat_find(hstat, NULL, NULL));

	pthread_create(&thread, NULL, misuse, hstat);
	pthread_join(thread, NULL);
	fail_with(hstat_read(hstat), EPERM);
	EXPECT(!hstat_value_at(hstat, 0));
	hstat_reset(hstat);
	succeed(hstat_read(hstat));
	EXPECT(hstat_value_at(hstat, 0)->status == HSTAT_DID_NOT_RUN);
	EXPECT(hstat_value_at(hstat, 0)->value == 0 && count_once(hstat)->value > 0);
	hstat_close(hstat);
	hstat_close(NULL);
	hstat_error_free(NULL);
}

static void *open_and_close(void *unused)
{
	for (int round = 0; round < 5; round++) {
		struct hstat *hstat = open_events();

		hstat_region_begin("thread");
		EXPECT(count_once(hstat)->status == HSTAT_COUNTED);
		hstat_region_end("thread");
		hstat_close(hstat);
	}
	return NULL;
}

/* Other threads are inside the library while this one forks. */
static void check_fork(void)
{
	struct hstat *hstat = open_events();
	pthread_t threads[3];
	int status;

	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_create(&threads[i], NULL, open_and_close, NULL);
	for (int round = 0; round < 3; round++) {
		hstat_region_begin("parent");
		if (!fork()) {
			hstat_region_end("parent");
			misuse(hstat);
			hstat_close(hstat);
			open_and_close(NULL);
			_exit(0);
		}
		EXPECT(wait(&status) > 0 && !status);
		hstat_region_end("parent");
	}
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
	EXPECT(count_once(hstat)->status == HSTAT_COUNTED);
	hstat_close(hstat);
}

/* Memory runs out at each allocation in turn, until the call needs no more than it gets. */
static void check_memory(void)
{
	struct hstat *hstat = NULL;
	struct hstat_error *error;
	long step = 0;

	do {
		first_to_fail = nr_allocations + ++step;
		error = hstat_open(events, NULL, &hstat);
		first_to_fail = 0;
		if (error)
			fail_with(error, ENOMEM);
	} while (error);
	EXPECT(step > 10);

	double value = count_once(hstat)->value;

	step = 0;
	do {
		first_to_fail = nr_allocations + ++step;
		error = hstat_read(hstat);
		first_to_fail = 0;
		if (error)
			fail_with(error, ENOMEM);
	} while (error);
	EXPECT(step > 10 && hstat_value_at(hstat, 0)->value == value);

	first_to_fail = 1;
	hstat_region_begin("starved");
	hstat_region_end("starved");
	first_to_fail = 0;
	hstat_close(hstat);
}

/* One buffer holds many names in turn, and more of them than the tables have slots. */
static void check_names(void)
{
	char name[300] = "";

	for (int i = 0; i < 1000; i++) {
		snprintf(name, sizeof(name), "%d", i % 500);
		hstat_region_begin(name);
		hstat_region_end(name);
	}
	memset(name, 'x', 256);
	hstat_region_begin(name);
	hstat_region_begin("");
	hstat_region_end(NULL);
}

#define MOVES 1000

static volatile sig_atomic_t nr_moves;

/* In the rig, each move of 0, 2, 1, 3 changes the core type. The next comes at another instruction.
 */
static void move_on(int signal)
{
	const struct itimerval next = { .it_value.tv_usec = 30 + nr_moves % 17 };
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(nr_moves % 2 * 2 + nr_moves / 2 % 2, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
	if (++nr_moves < MOVES)
		setitimer(ITIMER_REAL, &next, NULL);
}

/* The thread does nothing but read its counters, so that the moves fall into the reads. */
static void check_migration(void)
{
	struct hstat *hstat = open_events();
	long calls = 0;

	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = move_on, .sa_flags = SA_RESTART },
		  NULL);
	hstat_start(hstat);
	for (move_on(0); nr_moves < MOVES; calls++) {
		hstat_region_begin("moved");
		hstat_region_end("moved");
	}
	hstat_stop(hstat);
	succeed(hstat_read(hstat));
	printf("{\"calls\": %ld, \"value\": %.0f}\n", calls, hstat_value_at(hstat, 0)->value);
	hstat_close(hstat);
}

static const struct {
	const char *name;
	void (*run)(void);
} checks[] = {
	{ "state", check_state }, /* It leaves descriptors, signals, affinity and locale alone. */
	{ "quiet", check_quiet }, /* Counting neither allocates nor changes errno. */
	{ "misuse", check_misuse }, { "fork", check_fork },	      { "memory", check_memory },
	{ "names", check_names },   { "migration", check_migration },
};

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 3 && i < ARRAY_SIZE(checks); i++)
		if (!strcmp(argv[1], checks[i].name)) {
			events = argv[2];
			checks[i].run();
			return 0;
		}
	errx(2, "usage: lib-manners CHECK EVENTS");
}
