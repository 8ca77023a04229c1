/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * backend_set.h: the back ends that a plan needs, as one. The two changes to a plan are made here:
 * the fallback from BPF, and the arrival of a CPU. Private to src/measure.
 */
#pragma once

#include "count/backend.h"

struct backend_set;

/* @table is like kernel_backends. */
must_check struct error *backend_set_open(struct plan *plan, const struct backend_ops *const *table,
					  pid_t command, struct backend_set **ret);
void backend_set_close(struct backend_set *set);

/* Fall back as backend_set_open() would, by asking each back end and opening none. */
must_check struct error *backend_set_rehearse(struct plan *plan,
					      const struct backend_ops *const *table);

must_check struct error *backend_set_read(struct backend_set *set, struct readings *readings);
/* A new set of the CPUs that were offline at the last read, or NULL if hotplug is not watched. */
struct cpuset *backend_set_offline(const struct backend_set *set);

int backend_set_fd(const struct backend_set *set);
const char *backend_set_variable(const struct backend_set *set);
must_check struct error *backend_set_service(struct backend_set *set, struct notices *notices);
