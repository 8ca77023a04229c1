// SPDX-License-Identifier: BSD-2-Clause
/*
 * usage: vendor-names FILE...
 *
 * Look up each core event in those files of the kernel's pmu-events tables as hstat does without
 * Intel's lists, on the machine of HSTAT_SYSFS. Print "VERDICT PMU NAME" for each, where the
 * verdict is "same", "unknown", "refused" with the reason, or "wrong" with both codes. The right
 * code is worked out here from the bit positions in Intel's manual.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "pmu/event/catalog.h"
#include "util/json_file.h"

static const char *text(struct json_object *entry, const char *key)
{
	return json_object_get_string(json_object_object_get(entry, key)) ?: "";
}

/* An off-core event has two codes, one for each of two like registers. @choice is 0 or 1. */
static uint64_t number(struct json_object *entry, const char *key, int choice)
{
	const char *all = text(entry, key), *comma = strchr(all, ',');

	return strtoull(choice && comma ? comma + 1 : all, NULL, 0);
}

/* The tables give a fixed counter's event the code 0 and a made-up unit mask, or none at all. */
static uint64_t selector(struct json_object *entry, int choice)
{
	static const uint64_t fixed[] = { 0, 0xc0, 0x3c, 0x300, 0x400, 0x73, 0x19c, 0x2c2 };
	static const char *const uncoded[] = { "", "INST_RETIRED.ANY", "CPU_CLK_UNHALTED.THREAD",
					       "CPU_CLK_UNHALTED.REF" };
	uint64_t code = number(entry, "EventCode", choice), umask = number(entry, "UMask", choice);

	for (size_t i = 0; !code && !umask && i < ARRAY_SIZE(uncoded); i++)
		if (str_equal(text(entry, "EventName"), uncoded[i]))
			umask = i;
	if (!code && umask < ARRAY_SIZE(fixed))
		return fixed[umask];
	return code | (umask & 0xff) << 8 | umask >> 8 << 40;
}

static struct event_code listed_code(struct json_object *entry, int choice)
{
	return (struct event_code){
		.config = selector(entry, choice) | number(entry, "EdgeDetect", 0) << 18 |
			  number(entry, "AnyThread", 0) << 21 | number(entry, "Invert", 0) << 23 |
			  number(entry, "CounterMask", 0) << 24,
		.config1 = number(entry, "MSRValue", 0),
	};
}

static bool is_listed(struct json_object *entry, const struct event_code *code)
{
	for (int choice = 0; choice < 2; choice++) {
		struct event_code listed = listed_code(entry, choice);

		if (code->config == listed.config && code->config1 == listed.config1)
			return true;
	}
	return false;
}

static void judge(struct catalog *catalog, const struct pmu *core, struct json_object *entry)
{
	const char *name = text(entry, "EventName");
	scoped_mem char *typed = str_fmt("cpu/%s/", name);
	struct event_code listed = listed_code(entry, 0);
	struct event event = {};
	struct error *err = catalog_resolve(catalog, typed, core, &event);
	const struct event_code *code = err ? NULL : &event.encodings.at->code;

	if (err && err->errnum == ENOENT)
		printf("unknown %s %s\n", core->name, name);
	else if (err)
		printf("refused %s %s %s\n", core->name, name, err->cause);
	else if (is_listed(entry, code))
		printf("same %s %s\n", core->name, name);
	else
		printf("wrong %s %s %#" PRIx64 ":%#" PRIx64 " for %#" PRIx64 ":%#" PRIx64 "\n",
		       core->name, name, code->config, code->config1, listed.config,
		       listed.config1);
	error_free(err);
	event_deinit(&event);
}

static struct error *judge_file(const struct machine *machine, struct catalog *catalog,
				const char *path)
{
	scoped(json) struct json_object *entries = NULL;

	TRY(json_file_read(path, SIZE_MAX, &entries));
	if (!json_object_is_type(entries, json_type_array))
		return NULL;
	for (size_t i = 0; i < json_object_array_length(entries); i++) {
		struct json_object *entry = json_object_array_get_idx(entries, i);
		const char *unit = text(entry, "Unit");
		const struct pmu *core = machine_pmu(machine, *unit ? unit : "cpu");

		if (core && core->kind == PMU_CORE && *text(entry, "EventName"))
			judge(catalog, core, entry);
	}
	return NULL;
}

static struct error *judge_files(char **paths)
{
	scoped(machine) struct machine *machine = NULL;
	scoped(catalog) struct catalog *catalog = NULL;

	TRY(machine_new(getenv("HSTAT_SYSFS"), &machine));
	catalog = catalog_new(machine, NULL);
	for (; *paths; paths++)
		TRY(judge_file(machine, catalog, *paths));
	return NULL;
}

int main(int argc, char **argv)
{
	struct error *err = judge_files(argv + 1);

	if (!err)
		return 0;
	error_print(err, "vendor-names");
	error_free(err);
	return 1;
}
