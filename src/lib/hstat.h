/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * hstat.h: performance counters for parts of your own program, on machines whose cores differ.
 * libhstat(3) is the manual.
 *
 * The library allocates every struct that is declared here, and later releases may add fields at
 * their ends. So use them through the pointers that you are given, and do not make arrays of them.
 */
#ifndef HSTAT_H
#define HSTAT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Mark a region for `hstat --regions`, which counts the calling thread from the outermost begin of
 * a name to its end. Without hstat they only test a flag. Any thread may call them at any time,
 * except in a signal handler. The name is copied, and has 1 to 255 bytes.
 */
void hstat_region_begin(const char *name);
void hstat_region_end(const char *name);

/* A function that can fail returns one of these, or NULL on success. The caller frees it. */
struct hstat_error {
	int errnum;	   /* an errno value, never 0 */
	const char *cause; /* one line: what failed, and why */
	const char *hint;  /* one line: what to try; "" if there is no advice */
};

/* It accepts NULL. */
void hstat_error_free(struct hstat_error *error);

/*
 * Counters on one thread. Only the thread that opened them may start, stop and pin. Any thread may
 * call the other functions, but no two may use one handle at once.
 */
struct hstat;

/*
 * Open events and metrics, each a list as for hstat's -e and -M, or NULL. With neither, it opens
 * hstat's default events. Nothing is counted until hstat_start().
 */
struct hstat_error *hstat_open(const char *events, const char *metrics, struct hstat **ret);
/* It accepts NULL. All values and strings that came from the handle go with it. */
void hstat_close(struct hstat *hstat);

/*
 * What happens between each start and the next stop is added up, until a reset. These allocate
 * nothing and do not fail: hstat_read() reports a call from the wrong thread. A second start or
 * stop in a row does nothing.
 */
void hstat_start(struct hstat *hstat);
void hstat_stop(struct hstat *hstat);
/* Stop, and forget what was counted. */
void hstat_reset(struct hstat *hstat);

/*
 * Work out the values and notices of all that was counted. The counters must be stopped. The
 * results belong to the handle, and last until it is read again.
 */
struct hstat_error *hstat_read(struct hstat *hstat);

enum hstat_status {
	HSTAT_COUNTED = 0,
	HSTAT_DID_NOT_RUN = 1,	/* The thread was never there, so a count is a true 0. */
	HSTAT_NOT_COUNTED = 2,	/* An event got no counter, or a metric cannot be worked out. */
	HSTAT_NOT_SUPPORTED = 3 /* The machine or the core type does not have it. */
};

enum hstat_quality {
	HSTAT_EXACT = 0,     /* All of it was counted. */
	HSTAT_ESTIMATED = 1, /* It is scaled for multiplexing, or its operands ran apart. */
	HSTAT_INCOMPLETE = 2 /* Something is known to be missing or wrong. */
};

/* An event or a metric, on one core type or in total. */
struct hstat_value {
	const char *name;      /* as it was asked for: "cycles:u", "ipc" */
	const char *core_type; /* NULL for the total */
	const char *unit;      /* "" if it has none */
	double value;	       /* NaN if there is none */
	uint64_t raw;	       /* an event's count before any scaling; 0 for a metric */
	double coverage;       /* the share of the time in which it had a counter, or NaN */
	enum hstat_status status;
	enum hstat_quality quality;
	int is_metric;
	int user_only; /* The kernel's share is left out, for lack of privilege. */
};

/* The values of the last read, from index 0 until NULL. */
const struct hstat_value *hstat_value_at(const struct hstat *hstat, size_t index);
/* The value of that name on a core type, or with NULL in total. NULL if there is no such value. */
const struct hstat_value *hstat_find(const struct hstat *hstat, const char *name,
				     const char *core_type);
/* Sentences that say why values of the last read are not exact, from index 0 until NULL. */
const char *hstat_notice_at(const struct hstat *hstat, size_t index);

/* The names of the machine's core types, the biggest first, from index 0 until NULL. */
const char *hstat_core_type_at(const struct hstat *hstat, size_t index);
/*
 * Keep the thread on a core type, which is named as for hstat's --pin. NULL gives it back the CPUs
 * that it had before the first call; hstat_close() does not.
 */
struct hstat_error *hstat_pin(struct hstat *hstat, const char *core_type);

#ifdef __cplusplus
}
#endif

#endif
