// SPDX-License-Identifier: BSD-2-Clause
#include "tests/unit/support/fake.h"

#include <errno.h>

#include "count/target/hotplug.h"
#include "tests/unit/support/fixture.h"

#define READING_NS 1000

static struct fake_backend *fake_of(const struct backend_ops *ops)
{
	return container_of(ops, struct fake_backend, ops);
}

static struct error *refuse(void)
{
	return error_new(EPERM, NULL, FAKE_REFUSAL);
}

static struct error *fake_open(struct backend *backend)
{
	fake_of(backend->ops)->nr_opens++;
	fake_of(backend->ops)->nr_open_now++;
	return backend->ops->check ? backend->ops->check() : NULL;
}

static struct error *fake_read(struct backend *backend, struct readings *readings)
{
	struct fake_backend *fake = fake_of(backend->ops);
	const struct plan *plan = backend->plan;

	vec_for_each(counter, &plan->counters)
		cpuset_for_each(cpu, counter->cpus)
			if (counter_uses(counter, fake->ops.method, NULL) &&
			    hotplug_is_online(plan->machine, cpu))
				vec_push(&readings->values,
					 (struct reading){ counter - plan->counters.at, cpu,
							   NO_INDEX, fake->step + fake->once,
							   READING_NS, READING_NS });
	if (fake->loses)
		plan_touch_users(plan, fake->ops.method, NULL,
				 notices_add(&readings->notices, NOTICE_COUNTER_LOST, "lost"));
	fake->once = 0;
	fake->loses = false;
	return NULL;
}

static struct error *fake_hotplug(struct backend *backend, struct cpu cpu, bool online)
{
	strings_addf(&fake_of(backend->ops)->hotplugs, "%c%d", online ? '+' : '-', cpu.nr);
	return NULL;
}

static void fake_close(struct backend *backend)
{
	fake_of(backend->ops)->nr_open_now--;
}

static struct backend_ops fake_ops(enum method method, bool refuses)
{
	return (struct backend_ops){ .method = method,
				     .target = &target_cpus,
				     .hotplug_loss = HOTPLUG_LOSES_RETURN,
				     .size = sizeof(struct backend),
				     .check = refuses ? refuse : NULL,
				     .open = fake_open,
				     .read = fake_read,
				     .hotplug = fake_hotplug,
				     .close = fake_close };
}

void fake_set_online(struct fake *fake, const char *online)
{
	fixture_write(fake->machine, SYS_CPU "online", online);
}

void fake_start(struct fake *fake, const char *events, const char *online)
{
	scoped_mem char *line = str_fmt(SYS_CPU "online:%s", online);

	fake->machine = fixture_new("rig", line);
	fake->bpf.ops = fake_ops(METHOD_BPF, fake->bpf.refuses);
	fake->perf.ops = fake_ops(METHOD_PERF, fake->perf.refuses);
	fake->table[0] = &fake->bpf.ops;
	fake->table[1] = &fake->perf.ops;
	fake->request.target = &target_cpus;
	vec_push(&fake->request.events, (struct event_option){ events });
	if (measure_new(&fake->request,
			&(struct platform){ fake->machine, &trusting_probe, fake->table }, NULL,
			&fake->measure))
		abort();
}

void drop_fake(struct fake *fake)
{
	measure_free(fake->measure);
	fixture_free(fake->machine);
	request_deinit(&fake->request);
	strings_deinit(&fake->bpf.hotplugs);
	strings_deinit(&fake->perf.hotplugs);
}

const struct count *fake_total(const struct report *report, size_t id)
{
	vec_for_each(total, &report->totals)
		if (total->event->id == id)
			return total;
	abort();
}
