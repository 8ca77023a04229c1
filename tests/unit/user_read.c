// SPDX-License-Identifier: BSD-2-Clause
/* Reads from user space, on a fake page. On x86-64 the real sequence runs around another
 * instruction. */
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmocka.h>

/* The "counter" has its number in the lower half, and 5 in the upper. */
#define PMC_INSTRUCTION "mov %%ecx, %%eax; mov $5, %%edx"
#include "count/self/user_read.h"

static struct perf_event_mmap_page page;
static uint64_t hardware[4];
static bool interrupts;

static bool fake_read(const struct pmc *pmc, uint64_t *ret)
{
	if (*pmc->lock != pmc->locked_at)
		return false;
	*ret = hardware[pmc->number];
	page.lock += interrupts ? 2 : 0;
	return true;
}

/* As the kernel does it: the counter overflows after @left events, and stands for @count now. */
static void schedule_in(uint32_t number, int width, uint64_t count, uint64_t left)
{
	page.lock += 2;
	page.cap_user_rdpmc = true;
	page.index = number + 1;
	page.pmc_width = width;
	page.offset = (int64_t)(count + left);
	hardware[number] = -left & UINT64_MAX >> (64 - width);
}

static int reset(void **state)
{
	page = (struct perf_event_mmap_page){};
	interrupts = false;
	return 0;
}

static bool is_supported(void)
{
	return pmc_exists(0);
}

static void counts_of_any_width_run_on_through_an_overflow(void **state)
{
	static const int widths[] = { 32, 40, 48, 64 };

	if (!is_supported())
		skip();
	for (size_t i = 0; i < sizeof(widths) / sizeof(*widths); i++) {
		const uint64_t before = 1ULL << 50, mask = UINT64_MAX >> (64 - widths[i]);
		struct user_counter counter;
		uint64_t count = 0;

		schedule_in(i, widths[i], before, 1000);
		assert_true(user_counter_init(&counter, &page));
		for (uint64_t events = 0; events < 3000; events += 500) {
			assert_true(user_counter_read(&counter, fake_read, &count));
			assert_int_equal(count, before + events);
			hardware[i] = (hardware[i] + 500) & mask;
		}
	}
}

static void a_page_that_offers_no_counter_is_refused(void **state)
{
	struct user_counter counter;

	schedule_in(1, 48, 0, 1000);
	page.index = 0;
	assert_false(user_counter_init(&counter, &page));
	schedule_in(1, 48, 0, 1000);
	page.cap_user_rdpmc = false;
	assert_false(user_counter_init(&counter, &page));
	schedule_in(1, 48, 0, 1000);
	page.pmc_width = 0;
	assert_false(user_counter_init(&counter, &page));
	schedule_in(1, 48, 0, 1000);
	page.lock++;
	assert_false(user_counter_init(&counter, &page));
}

static void a_change_before_or_during_the_read_voids_it(void **state)
{
	struct user_counter counter;
	uint64_t count = 7;

	if (!is_supported())
		skip();
	schedule_in(1, 48, 100, 1000);
	assert_true(user_counter_init(&counter, &page));
	schedule_in(2, 48, 200, 1000);
	assert_false(user_counter_read(&counter, fake_read, &count));
	assert_true(user_counter_init(&counter, &page));
	interrupts = true;
	assert_false(user_counter_read(&counter, fake_read, &count));
	assert_int_equal(count, 7);
}

/* A product of 64 bits would overflow within seconds at this rate, which is that of a 4 GHz TSC. */
static void a_year_of_ticks_becomes_a_year(void **state)
{
	const uint64_t year_ns = NS_PER_S * 86400 * 365;
	struct user_clock clock;

	if (!is_supported())
		skip();
	page.cap_user_time = true;
	page.time_mult = 1U << 29;
	page.time_shift = 31;
	user_clock_start(&clock, &page);
	assert_int_equal(pmc_ticks_to_ns(4 * year_ns + 12, clock.rate), year_ns + 3);
}

#ifdef __x86_64__
static uint32_t *guarded_lock;

static void allow_access(int signal)
{
	mprotect(guarded_lock, getpagesize(), PROT_READ); /* NOLINT: it is a plain system call. */
}

/* The load of the lock faults. Without the guard, it would be repeated and the read would succeed.
 */
static void a_signal_inside_the_sequence_aborts_it(void **state)
{
	struct sigaction action = { .sa_handler = allow_access }, before;
	uint64_t raw = 0;
	bool done;

	if (!pmc_is_guarded())
		skip();
	guarded_lock = mmap(NULL, getpagesize(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	sigaction(SIGSEGV, &action, &before);
	done = pmc_read(&(struct pmc){ pmc_sequence(), guarded_lock, 0, 3 }, &raw);
	sigaction(SIGSEGV, &before, NULL);
	assert_false(done);

	assert_false(pmc_read(&(struct pmc){ pmc_sequence(), guarded_lock, 2, 3 }, &raw));
	/* A preemption may abort it too. */
	for (int attempt = 0; attempt < 1000 && !done; attempt++)
		done = pmc_read(&(struct pmc){ pmc_sequence(), guarded_lock, 0, 3 }, &raw);
	assert_true(done);
	assert_int_equal(raw, 5ULL << 32 | 3);
	munmap(guarded_lock, getpagesize());
}
#endif

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(counts_of_any_width_run_on_through_an_overflow, reset),
		cmocka_unit_test_setup(a_page_that_offers_no_counter_is_refused, reset),
		cmocka_unit_test_setup(a_change_before_or_during_the_read_voids_it, reset),
		cmocka_unit_test_setup(a_year_of_ticks_becomes_a_year, reset),
#ifdef __x86_64__
		cmocka_unit_test(a_signal_inside_the_sequence_aborts_it),
#endif
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
