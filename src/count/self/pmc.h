/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * pmc.h: the instructions that read a hardware counter and the CPU's clock.
 *
 * A counter's number means something only on the CPU for which the kernel gave it. After a
 * migration it may name a counter that this core lacks, and to read that kills the program. So the
 * check of the page's lock and the read are one restartable sequence: if the thread is preempted,
 * moved or signalled between them, the kernel resumes it at the label for failure.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A hardware counter, for as long as the lock of its page has a certain value. */
struct pmc {
	void *sequence; /* from pmc_sequence() */
	const volatile uint32_t *lock;
	uint32_t locked_at, number;
};

#if (defined(__x86_64__) || defined(__aarch64__)) && defined(__LP64__) && __has_include(<sys/rseq.h>)
#include <sys/rseq.h>

static inline struct rseq *pmc_rseq(void)
{
	return (struct rseq *)((char *)__builtin_thread_pointer() + __rseq_offset);
}

/* Where the calling thread tells the kernel of the sequence that it is in. */
static inline void *pmc_sequence(void)
{
	return &pmc_rseq()->rseq_cs;
}

/* Whether the C library has registered this thread for restartable sequences. */
static inline bool pmc_is_guarded(void)
{
	return __rseq_size && (int32_t)pmc_rseq()->cpu_id >= 0;
}

/* @rate is the length of a tick in units of 2^-32 ns. */
static inline uint64_t pmc_ticks_to_ns(uint64_t ticks, uint64_t rate)
{
	return (unsigned __int128)ticks * rate >> 32;
}

/* The kernel's struct rseq_cs, at label 3, for a sequence from 1 to 2 that aborts to 4. */
#define PMC_SEQUENCE                          \
	".pushsection .data.rel.ro, \"aw\"\n" \
	".balign 32\n"                        \
	"3: .quad 0, 1f, 2f - 1f, 4f\n"       \
	".popsection\n"

#ifdef __x86_64__
/* A test puts another instruction here, since few virtual machines allow this one. */
#ifndef PMC_INSTRUCTION
#define PMC_INSTRUCTION "rdpmc"
#endif

static inline bool pmc_exists(uint32_t number)
{
	return true;
}

/* Read a counter, unless its lock has changed, or the thread loses its CPU meanwhile. */
static inline __attribute__((always_inline)) bool pmc_read(const struct pmc *pmc, uint64_t *ret)
{
	uint64_t low, high;
	bool done;

	/* clang-format off */
	__asm__ volatile(
		PMC_SEQUENCE
		"	lea 3b(%%rip), %%rax\n"
		"	mov %%rax, %[current]\n"
		"1:	cmp %[locked_at], %[lock]\n"
		"	jne 4f\n"
		"	" PMC_INSTRUCTION "\n"
		"2:	mov $1, %[done]\n"
		"	jmp 5f\n"
		/* The kernel wants the signature before the label. These bytes make it a ud1. */
		"	.byte 0x0f, 0xb9, 0x3d\n"
		"	.long %c[signature]\n"
		"4:	mov $0, %[done]\n"
		"5:	movq $0, %[current]\n"
		: "=&a"(low), "=&d"(high), [done] "=&q"(done),
		  [current] "=m"(*(uint64_t *)pmc->sequence)
		: "c"(pmc->number), [lock] "m"(*pmc->lock), [locked_at] "r"(pmc->locked_at),
		  [signature] "i"(RSEQ_SIG)
		: "cc");
	/* clang-format on */
	*ret = high << 32 | low;
	return done;
}

static inline uint64_t pmc_ticks(void)
{
	return __builtin_ia32_rdtsc();
}
#else
/* The last is the cycle counter. An event on the newer instruction counter is left to read(). */
static inline bool pmc_exists(uint32_t number)
{
	return number <= 31;
}

static inline __attribute__((always_inline)) bool pmc_read(const struct pmc *pmc, uint64_t *ret)
{
	uint64_t value, scratch;

	/*
	 * A counter's number is part of the instruction, so there is one for each, in a table with
	 * 16 bytes to an entry. "hint 36" is the landing pad that branch protection demands.
	 */
	/* clang-format off */
	__asm__ volatile(
		PMC_SEQUENCE
		"	adrp %[scratch], 3b\n"
		"	add %[scratch], %[scratch], :lo12:3b\n"
		"	str %[scratch], %[current]\n"
		"1:	ldr %w[scratch], %[lock]\n"
		"	eor %w[scratch], %w[scratch], %w[locked_at]\n"
		"	cbnz %w[scratch], 4f\n"
		"	adr %[value], 6f\n"
		"	add %[value], %[value], %w[number], uxtw 4\n"
		"	br %[value]\n"
		"6:\n"
		"	.irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"
		"	hint 36\n"
		"	mrs %[value], pmevcntr\\n\\()_el0\n"
		"	b 5f\n"
		"	nop\n"
		"	.endr\n"
		"	hint 36\n"
		"	mrs %[value], pmccntr_el0\n"
		"	b 5f\n"
		"2:	.inst %[signature]\n"
		"4:	mov %[scratch], 1\n"
		"5:	str xzr, %[current]\n"
		: [value] "=&r"(value), [scratch] "=&r"(scratch),
		  [current] "=Q"(*(uint64_t *)pmc->sequence)
		: [number] "r"(pmc->number), [lock] "Q"(*pmc->lock), [locked_at] "r"(pmc->locked_at),
		  [signature] "i"(RSEQ_SIG_CODE));
	/* clang-format on */
	*ret = value;
	return !scratch;
}

static inline uint64_t pmc_ticks(void)
{
	uint64_t ticks;

	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
	return ticks;
}
#endif

#else /* Without the instructions or a guard for them, every counter is left to read(). */

static inline void *pmc_sequence(void)
{
	return NULL;
}

static inline bool pmc_is_guarded(void)
{
	return false;
}

static inline bool pmc_exists(uint32_t number)
{
	return false;
}

static inline bool pmc_read(const struct pmc *pmc, uint64_t *ret)
{
	return false;
}

static inline uint64_t pmc_ticks(void)
{
	return 0;
}

static inline uint64_t pmc_ticks_to_ns(uint64_t ticks, uint64_t rate)
{
	return 0;
}
#endif
