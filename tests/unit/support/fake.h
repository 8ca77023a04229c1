/* SPDX-License-Identifier: BSD-2-Clause */
/* fake.h: a measurement of the rig's fixture, whose back ends count what a test tells them to. */
#pragma once

#include "measure/measure.h"

#define FAKE_REFUSAL "not today"

struct fake_backend {
	struct backend_ops ops;
	bool refuses;  /* open() and check() fail with FAKE_REFUSAL. */
	uint64_t step; /* Each read gives every counter this much on each of its CPUs, */
	uint64_t once; /* and the next read alone this much more, */
	bool loses;    /* and with this a notice of a loss. */
	int nr_opens, nr_open_now;
	struct strings hotplugs; /* "-2" and "+2" */
};

/* Set the request, which counts CPUs, and then call fake_start(). */
struct fake {
	struct request request;
	struct fake_backend bpf, perf;
	const struct backend_ops *table[3];
	struct machine *machine;
	struct measure *measure;
};

/* @online is the list of the CPUs that are online at the start. */
void fake_start(struct fake *fake, const char *events, const char *online);
void drop_fake(struct fake *fake);

void fake_set_online(struct fake *fake, const char *online);

/* The total of the event that has this place in the request. */
const struct count *fake_total(const struct report *report, size_t id);
