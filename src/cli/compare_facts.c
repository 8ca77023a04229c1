// SPDX-License-Identifier: BSD-2-Clause
/* The names and values here are in saved files, so none may be reworded. */
#include "cli/compare_facts.h"

#include <sys/utsname.h>

static void facts_add_list(struct facts *facts, const char *name, const struct strings *list)
{
	scoped_mem char *joined = strings_join(list, "; ");

	facts_add(facts, name, joined);
}

static void describe_machine(struct facts *facts, const struct machine *machine)
{
	scoped_mem char *brand = machine_cpuinfo(machine, "model name"); /* arm64 has none */
	scoped_mem char *online = cpuset_format(machine->online);
	scoped(strings) struct strings cores = { 0 };
	struct utsname uts = { 0 };

	uname(&uts);
	facts_add(facts, "host", uts.nodename);
	facts_add(facts, "kernel", uts.release);
	facts_add(facts, "architecture", uts.machine);
	facts_add(facts, "processor", brand ?: "");
	facts_add(facts, "online_cpus", online);
	vec_for_each(core, &machine->cores) {
		scoped_mem char *cpus = cpuset_format((*core)->cpus);

		strings_addf(&cores, "%s %s", (*core)->name, cpus);
	}
	facts_add_list(facts, FACT_CORE_TYPES, &cores);
}

static void describe_setup(struct facts *facts, const struct request *request,
			   const struct plan *plan)
{
	scoped(strings) struct strings filters = { 0 };

	vec_for_each(option, &request->events)
		if (option->filter)
			strings_addf(&filters, "%s if %s", option->list, option->filter);
	facts_add(facts, "target", plan->target->saved_name);
	facts_add(facts, "cpus", request->cpus ?: "all");
	facts_add(facts, "cputype", request->cputype ?: "all");
	facts_add(facts, "aggregation",
		  request->selection.per_thread	 ? "thread" :
		  request->selection.per_process ? "process" :
		  level_name(request->level)	 ?:
						   "machine");
	facts_add(facts, "inherit", request->selection.no_inherit ? "no" : "yes");
	facts_add(facts, "scale", request->no_scale ? "no" : "yes");
	facts_add(facts, "modes",
		  request->all_user   ? "user" :
		  request->all_kernel ? "kernel" :
					"all");
	facts_add_list(facts, "filters", &filters);
	facts_add(facts, "attached",
		  !request->selection.tids.n ? (request->selection.pids.n ? "processes" : "no") :
		  request->selection.pids.n  ? "processes and threads" :
					       "threads");
}

static void facts_add_time(struct facts *facts, const char *name, uint64_t ns)
{
	scoped_mem char *text = str_fmt("%.15g ms", (double)ns / NS_PER_MS);

	facts_add(facts, name, ns ? text : FACT_NONE);
}

static void describe_window(struct facts *facts, const struct run_options *run)
{
	if (run->start_paused)
		facts_add(facts, "delay", "until enabled");
	else
		facts_add_time(facts, "delay", run->delay_ns);
	facts_add_time(facts, "time_limit",
		       run->timeout_ns ?: run->interval_ns * run->interval_count);
	facts_add(facts, "control", run->control ? "yes" : FACT_NONE);
}

void compare_note_facts(struct record *record, const struct request *request,
			const struct plan *plan, const struct run_options *run)
{
	char text[sizeof("2026-01-05T09:30:00Z")] = "";
	time_t now = time(NULL);
	struct tm utc;

	strftime(text, sizeof(text), "%FT%TZ", gmtime_r(&now, &utc));
	record->time = str_dup(text);
	describe_machine(&record->machine, plan->machine);
	describe_setup(&record->setup, request, plan);
	describe_window(&record->setup, run);
	choice_copy(&record->choice, request);
}
