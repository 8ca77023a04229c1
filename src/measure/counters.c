// SPDX-License-Identifier: BSD-2-Clause
#include "measure/counters.h"

#include <errno.h>

#include "count/target/cputime.h"
#include "count/crosscheck.h"
#include "measure/backend_set.h"
#include "measure/pause.h"
#include "util/clock.h"

struct counters {
	pid_t command;
	struct backend_set *backends;
	struct crosscheck *crosscheck;
	struct pause pause;
	struct readings pending; /* what a switch has collected for the next read */
	struct cputime command_time;
};

struct error *counters_open(struct plan *plan, const struct backend_ops *const *backends,
			    pid_t command, struct counters **ret)
{
	struct backend_set *set = NULL;
	struct counters *counters;

	TRY(backend_set_open(plan, backends, command, &set));
	counters = mem_new(1, struct counters);
	*counters = (struct counters){ command, set, crosscheck_new(plan, command) };
	pause_init(&counters->pause, plan);
	*ret = counters;
	return NULL;
}

void counters_close(struct counters *counters)
{
	if (!counters)
		return;
	backend_set_close(counters->backends);
	crosscheck_free(counters->crosscheck);
	pause_deinit(&counters->pause);
	readings_deinit(&counters->pending);
	free(counters);
}

/* Read every back end, and keep what belongs to the counters that are on. */
static struct error *collect(struct counters *counters, enum collect_cause cause)
{
	struct readings *pending = &counters->pending;
	struct readings_mark mark = pause_mark(pending);
	struct error *err = backend_set_read(counters->backends, pending);

	pause_add_time(&counters->pause, pending, cause);
	crosscheck_readings(counters->crosscheck, pending, mark.nr_values);
	pause_filter(&counters->pause, pending, &mark, cause);
	return err;
}

struct error *counters_enable(struct counters *counters, const char *event, bool on)
{
	if (!pause_knows(&counters->pause, event))
		return error_new(ENOENT, "the command evlist lists them", "no event is named %s",
				 event);
	TRY(collect(counters, FOR_SWITCH));
	pause_switch(&counters->pause, event, on);
	return NULL;
}

struct error *counters_read(struct counters *counters, struct readings *ret)
{
	struct readings *pending = &counters->pending;
	struct cputime now, used = {};

	TRY(collect(counters, FOR_REPORT));
	if (counters->command && cputime_of_child(counters->command, &now))
		cputime_advance(&counters->command_time, &now, &used);
	pending->user_ns = used.user_ns;
	pending->system_ns = used.system_ns;
	pending->time_ns = clock_ns(CLOCK_REALTIME);
	pending->offline = backend_set_offline(counters->backends);
	*ret = *pending;
	*pending = (struct readings){};
	return NULL;
}

const char *counters_variable(const struct counters *counters)
{
	return backend_set_variable(counters->backends);
}

void counters_expect_end(struct counters *counters)
{
	counters->pending.is_last = true;
}

int counters_fd(const struct counters *counters)
{
	return backend_set_fd(counters->backends);
}

struct error *counters_service(struct counters *counters)
{
	struct readings_mark mark = pause_mark(&counters->pending);
	struct error *err = backend_set_service(counters->backends, &counters->pending.notices);

	pause_filter(&counters->pause, &counters->pending, &mark, FOR_SWITCH);
	return err;
}
