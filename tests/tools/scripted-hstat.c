// SPDX-License-Identifier: BSD-2-Clause
/*
 * hstat with a script in place of the kernel, so that its output is the same on every host.
 * tests/golden/README.md describes the script. The linker prefers the definitions here to those in
 * libcore.a.
 */
#include <err.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>

#include "cli/modes.h"
#include "count/probe.h"
#include "measure/counters.h"
#include "util/clock.h"
#include "util/exit.h"

#define READS_FD 3
#define START_NS (1767605400 * NS_PER_S)

/* One statement of the script. Its second word is the argument, and settings follow. */
struct statement {
	struct strings words;
};

struct script {
	VEC_FIELDS(struct statement);
};

static void drop_script(struct script *script)
{
	vec_for_each(statement, script)
		strings_deinit(&statement->words);
	vec_deinit(script);
}

static void script_parse(struct script *script, const char *text)
{
	scoped(strings) struct strings statements = {};

	strings_split(&statements, text ?: "", ';');
	vec_for_each(statement, &statements)
		if (strchr(str_trim(*statement), ' '))
			strings_split(&vec_add(script)->words, str_trim(*statement), ' ');
}

/* Each read takes one more line, whichever run it belongs to. */
static void script_add_next_line(struct script *script)
{
	char line[1024] = "", c;

	for (size_t n = 0; n + 1 < sizeof(line) && read(READS_FD, &c, 1) == 1 && c != '\n'; n++)
		line[n] = c;
	script_parse(script, line);
}

/* NULL if the statement has another verb. */
static const char *argument(const struct statement *statement, const char *verb)
{
	return str_equal(statement->words.at[0], verb) ? statement->words.at[1] : NULL;
}

static const char *setting(const struct statement *statement, const char *prefix)
{
	vec_for_each(word, &statement->words)
		if (str_after(*word, prefix))
			return str_after(*word, prefix);
	return NULL;
}

static uint64_t number(const char *text, uint64_t otherwise)
{
	return text ? strtoull(text, NULL, 0) : otherwise;
}

static uint64_t last_number(const struct script *script, const char *verb, uint64_t value)
{
	vec_for_each(statement, script)
		value = number(argument(statement, verb), value);
	return value;
}

static int scripted_open(const struct probe *probe, const struct trial *trial, size_t *failed)
{
	scoped(script) struct script script = {};

	script_parse(&script, getenv("SCRIPT"));
	for (*failed = 0; *failed < trial->n; ++*failed) {
		const struct perf_event_attr *attr = &trial->attrs[*failed];

		if (last_number(&script, "paranoid", 0) && !attr->exclude_kernel)
			return EACCES;
		if (*failed >= last_number(&script, "counters", UINT64_MAX))
			return EINVAL;
		vec_for_each(statement, &script)
			if (number(argument(statement, "refuse"), UINT64_MAX) == attr->config)
				return ENOENT;
	}
	return 0;
}

static bool scripted_runs(const struct probe *probe, const struct trial *trial)
{
	return true;
}

static bool scripted_has_watchdog(const struct probe *probe)
{
	return false;
}

static struct error *scripted_refusal(const struct probe *probe, const struct trial *trial,
				      int errnum, const char *label)
{
	return error_new(errnum, NULL, "the script refuses %s", label);
}

const struct probe kernel_probe = { scripted_open, scripted_runs, scripted_has_watchdog,
				    scripted_refusal };

struct error *bpf_counters_check(void)
{
	return NULL;
}

/* The script stands in for all of them. */
const struct backend_ops *const kernel_backends[] = { NULL };

static bool has_subjects(const struct plan *plan, const struct counter *counter)
{
	return counter->target == &target_tasks ? !!task_row_target(plan->selection) :
						  counter->target != &target_cpus;
}

static void add_subjects(const struct script *script, struct readings *readings)
{
	static const struct target *const targets[] = { &target_tasks, &target_cgroups,
							&target_progs };

	vec_for_each(statement, script) {
		for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
			const char *name = argument(statement, targets[i]->subject_key);

			if (name)
				readings_subject(readings, targets[i], name,
						 number(setting(statement, "id="), 0));
		}
	}
}

static void add_reading(const struct script *script, const struct counter *counter,
			struct reading reading, struct readings *readings)
{
	bool has_subject = reading.subject != NO_INDEX;
	const char *subject = has_subject ? readings->subjects.at[reading.subject].name : "";
	scoped_mem char *key = str_fmt("%s@%d@%s", counter->label, reading.cpu.nr, subject);
	uint64_t weight = 1 + reading.cpu.nr + (has_subject ? 2 * reading.subject : 0);
	uint64_t rate = 1000, enabled = 100, running = 100;

	if (counter->cgroup && !str_equal(counter->cgroup, subject))
		return;
	vec_for_each(statement, script) {
		if (!argument(statement, "count") || fnmatch(argument(statement, "count"), key, 0))
			continue;
		rate = number(setting(statement, "rate="), rate);
		enabled = number(setting(statement, "enabled="), enabled);
		running = number(setting(statement, "running="), running);
		reading.runs = number(setting(statement, "runs="), reading.runs);
	}
	reading.enabled_ns = weight * enabled * NS_PER_MS;
	reading.running_ns = reading.enabled_ns * running / 100;
	reading.raw =
		rate * weight * enabled * running * last_number(script, "speed", 100) / 1000000;
	reading.counted_runs = reading.runs * running / 100;
	if (enabled)
		vec_push(&readings->values, reading);
}

static void add_counter(const struct script *script, const struct plan *plan, size_t index,
			struct readings *readings)
{
	const struct counter *counter = &plan->counters.at[index];

	cpuset_for_each(cpu, counter->cpus) {
		if (!has_subjects(plan, counter))
			add_reading(script, counter, (struct reading){ index, cpu, NO_INDEX },
				    readings);
		for (size_t i = 0; has_subjects(plan, counter) && i < readings->subjects.n; i++)
			add_reading(script, counter, (struct reading){ index, cpu, i }, readings);
	}
}

static void add_notice(const struct statement *statement, const struct plan *plan,
		       struct readings *readings)
{
	const char *name = argument(statement, "notice");
	enum notice_code code = 0;
	struct notice *notice;

	while (!str_equal(notice_name(code), name))
		if (++code == NR_NOTICE_CODES)
			errx(EXIT_OWN_FAILURE, "no notice is named %s", name);
	notice = notices_add(&readings->notices, code, "the script says %s", name);
	notice->cpu.nr = (int)number(setting(statement, "cpu="), notice->cpu.nr);
	if (setting(statement, "subject="))
		notice_add_subject(notice, setting(statement, "subject="));
	for (size_t i = 0; i < plan->counters.n; i++)
		if (!fnmatch(setting(statement, "touches=") ?: "", plan->counters.at[i].label, 0))
			notice_touch(notice, i);
}

static void add_wait(const struct statement *statement, struct readings *readings)
{
	struct long_wait *wait = vec_add(&readings->waits);

	snprintf(wait->comm, sizeof(wait->comm), "%s", argument(statement, "wait"));
	wait->tid = (pid_t)number(setting(statement, "id="), 0);
	wait->cpu.nr = (int)number(setting(statement, "cpu="), 0);
	wait->kind = number(setting(statement, "kind="), OFF_CPU_SLEEP);
	wait->ns = number(setting(statement, "ns="), 0);
}

static struct error *read_script(const struct plan *plan, struct readings *readings)
{
	scoped(script) struct script script = {};

	script_parse(&script, getenv("SCRIPT"));
	script_add_next_line(&script);
	add_subjects(&script, readings);
	for (size_t i = 0; i < plan->counters.n; i++)
		if (plan->counters.at[i].support == SUPPORTED)
			add_counter(&script, plan, i, readings);
	vec_for_each(statement, &script) {
		if (argument(statement, "notice"))
			add_notice(statement, plan, readings);
		if (argument(statement, "wait"))
			add_wait(statement, readings);
		if (argument(statement, "offline"))
			TRY(cpuset_parse(argument(statement, "offline"), &readings->offline));
	}
	readings->lost_waits = last_number(&script, "lost-waits", 0);
	readings->elapsed_ns = last_number(&script, "speed", 100) * 10 * NS_PER_MS;
	readings->user_ns = readings->elapsed_ns / 2;
	readings->system_ns = readings->elapsed_ns / 4;
	readings->time_ns = START_NS + readings->elapsed_ns;
	return NULL;
}

struct counters {
	const struct plan *plan;
};

struct error *counters_open(struct plan *plan, const struct backend_ops *const *backends,
			    pid_t command, struct counters **ret)
{
	*ret = mem_new(1, struct counters);
	(*ret)->plan = plan;
	return NULL;
}

void counters_close(struct counters *counters)
{
	free(counters);
}

struct error *counters_enable(struct counters *counters, const char *event, bool on)
{
	return NULL;
}

struct error *counters_read(struct counters *counters, struct readings *ret)
{
	return read_script(counters->plan, ret);
}

const char *counters_variable(const struct counters *counters)
{
	return NULL;
}

void counters_expect_end(struct counters *counters)
{
}

int counters_fd(const struct counters *counters)
{
	return -1;
}

struct error *counters_service(struct counters *counters)
{
	return NULL;
}

int main(int argc, char **argv)
{
	scoped(invocation) struct invocation invocation = {};
	int status = 0;
	struct error *err =
		invocation_parse(&invocation, argc, argv) ?: mode_run(&invocation, &status);

	if (!err)
		return status;
	error_print(err, "hstat");
	error_free(err);
	return status ?: EXIT_OWN_FAILURE;
}
