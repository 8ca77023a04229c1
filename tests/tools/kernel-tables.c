// SPDX-License-Identifier: BSD-2-Clause
/*
 * usage: kernel-tables EVENT_DIR STANDARD_FILE... -- MODEL_FILE...
 *
 * Judge hstat, on the machine of HSTAT_SYSFS and with the data in EVENT_DIR, by one model's JSON
 * files of the kernel's tables. Print "VERDICT PMU NAME" for each event and metric:
 *
 *	same, wrong, refused, sampled	a core event; a sampled one is refused for needing PEBS
 *	uncore-same, uncore-wrong, uncore-refused
 *	plans, fails			a metric
 *
 * The right code is worked out here from the bit positions in the vendors' manuals.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "plan/plan.h"
#include "pmu/event/vendor_event.h"
#include "util/json_file.h"

struct judge {
	struct machine *machine;
	struct catalog *catalog;
	enum vendor vendor;
	struct json_object *standard; /* Arm's architectural events and metrics, by name */
	struct json_object *metrics;  /* the model's entries, by "UNIT NAME" */
};

static const char *text(struct json_object *entry, const char *key)
{
	return json_object_get_string(json_object_object_get(entry, key)) ?: "";
}

static uint64_t number(struct json_object *entry, const char *key)
{
	return strtoull(text(entry, key), NULL, 0);
}

/* The tables give a fixed counter's event a made-up code. These are the architectural ones. */
static uint64_t intel_selector(struct json_object *entry)
{
	static const uint64_t fixed[] = { 0, 0xc0, 0x3c, 0x300, 0x400, 0x73, 0x19c, 0x2c2 };
	static const struct {
		const char *name;
		uint64_t code;
	} uncoded[] = { { "INST_RETIRED.ANY", 0xc0 },
			{ "CPU_CLK_UNHALTED.THREAD", 0x3c },
			{ "CPU_CLK_UNHALTED.CORE", 0x3c },
			{ "CPU_CLK_UNHALTED.REF", 0x300 } };
	uint64_t code = number(entry, "EventCode"), umask = number(entry, "UMask");

	for (size_t i = 0; !umask && i < ARRAY_SIZE(uncoded); i++)
		if (str_equal(text(entry, "EventName"), uncoded[i].name))
			return uncoded[i].code;
	if (!code && umask < ARRAY_SIZE(fixed))
		return fixed[umask];
	return code | (umask & 0xff) << 8 | umask >> 8 << 40;
}

static struct event_code core_code(enum vendor vendor, struct json_object *entry)
{
	uint64_t code = number(entry, "EventCode");
	uint64_t conditions = number(entry, "EdgeDetect") << 18 | number(entry, "AnyThread") << 21 |
			      number(entry, "Invert") << 23 | number(entry, "CounterMask") << 24;

	if (vendor == VENDOR_INTEL)
		code = intel_selector(entry);
	else if (vendor == VENDOR_AMD)
		code = (code & 0xff) | code >> 8 << 32 | number(entry, "UMask") << 8;
	return (struct event_code){ .config = code | conditions,
				    .config1 = number(entry, "MSRValue") };
}

/*
 * Each uncore unit has its own layout, but on x86 all have the low bytes of the event and of the
 * unit mask in the same place. A fixed counter has the code 0xff.
 */
static bool uncore_agrees(struct json_object *entry, const struct event_code *code)
{
	uint64_t event = number(entry, "EventCode") & 0xff, umask = number(entry, "UMask") & 0xff;
	const char *occupancy = str_after(text(entry, "Filter"), "occ_sel=");

	if (occupancy)
		umask |= strtoull(occupancy, NULL, 0) << 6;
	if (*text(entry, "ConfigCode"))
		return code->config == number(entry, "ConfigCode");
	if (str_equal(text(entry, "Counter"), "FIXED") ||
	    str_equal(text(entry, "CounterType"), "FREERUN"))
		return (code->config & 0xff) == 0xff;
	return (code->config & 0xffff) == (event | umask << 8 | number(entry, "RdWrMask") << 8);
}

static void judge_event(const struct judge *judge, const struct pmu *core,
			struct json_object *entry)
{
	const char *name = text(entry, "EventName"), *kind = core ? "" : "uncore-";
	const char *pmu = core ? core->name : "-";
	scoped_mem char *typed = core ? str_fmt("cpu/%s/", name) : vendor_spelling(name);
	struct event_code want = core_code(judge->vendor, entry), got;
	struct event event = {};
	struct error *err = catalog_resolve(judge->catalog, typed, core, &event);

	if (err) {
		printf("%s%s %s %s %s\n", kind, strstr(err->cause, "PEBS") ? "sampled" : "refused",
		       pmu, name, err->cause);
		error_free(err);
		return;
	}
	got = event.encodings.at->code;
	if (core ? got.config == want.config && got.config1 == want.config1 &&
			    got.type == core->type :
		   uncore_agrees(entry, &got))
		printf("%ssame %s %s\n", kind, pmu, name);
	else
		printf("%swrong %s %s %#" PRIx64 ":%#" PRIx64 "\n", kind, pmu, name, got.config,
		       got.config1);
	event_deinit(&event);
}

static void judge_entry(struct judge *judge, struct json_object *own)
{
	scoped_mem char *standard = str_dup(text(own, "ArchStdEvent"));
	const char *unit = text(own, "Unit");
	const struct pmu *core = machine_pmu(judge->machine, unit);
	struct json_object *entry = own;

	json_object_object_foreach(judge->standard, name, each)
		if (*standard && !strcasecmp(name, standard))
			entry = each;
	if (*text(entry, "MetricName")) {
		scoped_mem char *key =
			str_fmt("%s %s", pmu_is_core(core) ? unit : "-", text(entry, "MetricName"));

		json_object_object_add(judge->metrics, key, json_object_get(entry));
	}
	if (!*text(entry, "EventName") || (!core && str_after(unit, "cpu_")))
		return;
	judge_event(judge, *unit ? (pmu_is_core(core) ? core : NULL) : *judge->machine->cores.at,
		    entry);
}

static struct error *read_file(struct judge *judge, const char *path, bool is_standard)
{
	scoped(json) struct json_object *entries = NULL;

	TRY(json_file_read(path, SIZE_MAX, &entries));
	if (!json_object_is_type(entries, json_type_array))
		return NULL;
	for (size_t i = 0; i < json_object_array_length(entries); i++) {
		struct json_object *entry = json_object_array_get_idx(entries, i);
		const char *name = *text(entry, "EventName") ? text(entry, "EventName") :
							       text(entry, "MetricName");

		if (is_standard)
			json_object_object_add(judge->standard, name, json_object_get(entry));
		else
			judge_entry(judge, entry);
	}
	return NULL;
}

static void judge_metric(const struct plan *plan, const char *key)
{
	const char *name = strchr(key, ' ') + 1, *why_not = "it is not in the plan";
	scoped_mem char *unit = str_ndup(key, name - 1 - key);

	vec_for_each(metric, &plan->metrics) {
		const char *own =
			str_after(metric->formula->name, "vendor:") ?: metric->formula->name;

		if (why_not && !strcasecmp(own, name) && metric->kind == METRIC_REQUESTED &&
		    (*unit == '-' || !metric->pmu || str_equal(metric->pmu->name, unit)))
			why_not = metric->why_not;
	}
	printf("%s %s %s\n", why_not ? "fails" : "plans", key, why_not ?: "");
}

static struct error *judge_metrics(const struct judge *judge, const char *event_dir)
{
	struct request request = { .event_dir = event_dir, .target = &target_cpus };
	scoped(strings) struct strings names = {};
	scoped(plan) struct plan *plan = NULL;
	scoped_mem char *list = NULL;
	struct error *err;

	json_object_object_foreach(judge->metrics, key, entry)
		if (entry)
			strings_addf(&names, "vendor:%s", strchr(key, ' ') + 1);
	if (!names.n)
		return NULL;
	list = strings_join(&names, ",");
	vec_push(&request.metrics, list);
	err = plan_new(&request, judge->machine, &trusting_probe, &plan);
	if (!err) {
		json_object_object_foreach(judge->metrics, each, value)
			if (value)
				judge_metric(plan, each);
	}
	request_deinit(&request);
	return err;
}

static struct error *judge_model(char **args)
{
	scoped(machine) struct machine *machine = NULL;
	scoped(catalog) struct catalog *catalog = NULL;
	scoped(json) struct json_object *standard = json_object_new_object();
	scoped(json) struct json_object *metrics = json_object_new_object();
	bool is_standard = true;

	TRY(machine_new(getenv("HSTAT_SYSFS"), &machine));
	catalog = catalog_new(machine, args[0]);

	struct judge judge = { machine, catalog, machine_core_model(machine, NULL).vendor, standard,
			       metrics };

	for (char **path = args + 1; *path; path++) {
		if (str_equal(*path, "--"))
			is_standard = false;
		else
			TRY(read_file(&judge, *path, is_standard));
	}
	return judge_metrics(&judge, args[0]);
}

int main(int argc, char **argv)
{
	struct error *err =
		argc > 1 ? judge_model(argv + 1) : error_new(EINVAL, NULL, "no arguments");

	if (!err)
		return 0;
	error_print(err, "kernel-tables");
	error_free(err);
	return 1;
}
