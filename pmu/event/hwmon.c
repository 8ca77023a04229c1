// SPDX-License-Identifier: BSD-2-Clause
#include "pmu/event/hwmon.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>

#include "pmu/event/syntax.h"
#include "util/file.h"

#define HWMON_DIR "%s/class/hwmon"

/*
 * The scales follow the kernel's Documentation/hwmon/sysfs-interface.rst. perf 7.3 takes power and
 * energy for thousandths too, so its figures for those are 1000 times too high.
 */
static const struct sensor_type {
	const char *prefix, *quantity, *unit;
	double scale;
	bool only_grows;
} types[] = {
	{ "curr", "Current", "A", 1e-3 },      { "energy", "Energy", "J", 1e-6, true },
	{ "fan", "Fan speed", "rpm", 1 },      { "humidity", "Humidity", "%", 1e-3 },
	{ "in", "Voltage", "V", 1e-3 },	       { "power", "Power", "W", 1e-6 },
	{ "temp", "Temperature", "'C", 1e-3 },
};

/* A name is a type's prefix, and then a number or an underscore. */
static const struct sensor_type *type_of(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		size_t len = strlen(types[i].prefix);

		if (!strncasecmp(name, types[i].prefix, len) &&
		    (isdigit((unsigned char)name[len]) || name[len] == '_'))
			return &types[i];
	}
	return NULL;
}

bool hwmon_may_name(const char *name)
{
	return type_of(name);
}

/* "temp" and "Package id 0" give temp_package_id_0. */
static char *name_from(const char *prefix, const char *text)
{
	char *name = str_fmt("%s_%s", prefix, text);

	for (char *at = name; *at; at++)
		*at = strchr(" \t/,:", *at) ? '_' : (char)tolower((unsigned char)*at);
	return name;
}

/* Add the sensor whose value is in @file, if that is a TYPE<N>_input. */
static void add_sensor(const struct machine *machine, const char *folder, const char *device,
		       const char *file, struct sensors *sensors)
{
	const struct sensor_type *type = type_of(file);
	scoped_mem char *name = str_ndup(file, strcspn(file, "_")), *label = NULL;
	int device_nr, nr;

	if (!type || !str_equal(file + strlen(name), "_input") ||
	    !str_to_int(name + strlen(type->prefix), 0, INT_MAX, &nr) ||
	    !str_to_int(str_after(folder, "hwmon") ?: "", 0, INT_MAX, &device_nr))
		return;
	label = file_value(HWMON_DIR "/%s/%s_label", machine->sysfs, folder, name);
	vec_push(sensors, (struct sensor){
				  .device = name_from("hwmon", device),
				  .folder = str_dup(folder),
				  .name = take_ptr(&name),
				  .alias = label && *label ? name_from(type->prefix, label) : NULL,
				  .quantity = type->quantity,
				  .unit = type->unit,
				  .scale = type->scale,
				  .is_level = !type->only_grows,
				  .code = { .config = TOOL_SENSOR,
					    .config1 = device_nr,
					    .config2 = (uint64_t)(type - types) << 32 | nr },
			  });
}

/* A machine need not have any, and a device may go at any moment. */
static struct sensors all_sensors(const struct machine *machine)
{
	scoped_mem char *top = str_fmt(HWMON_DIR, machine->sysfs);
	scoped(strings) struct strings folders = {};
	struct sensors sensors = {};

	error_free(dir_list(top, &folders));
	vec_for_each(folder, &folders) {
		scoped_mem char *path = str_fmt("%s/%s", top, *folder);
		scoped_mem char *device = file_value("%s/name", path);
		scoped(strings) struct strings files = {};

		if (device)
			error_free(dir_list(path, &files));
		vec_for_each(file, &files)
			add_sensor(machine, *folder, device, *file, &sensors);
	}
	vec_for_each(sensor, &sensors)
		vec_for_each(other, &sensors)
			sensor->has_namesake |= other->code.config1 != sensor->code.config1 &&
						str_equal(other->device, sensor->device);
	return sensors;
}

static bool is_meant(const struct sensor *sensor, const char *device, const char *name)
{
	if (!syntax_glob_matches(device, sensor->device) &&
	    !syntax_glob_matches(device, sensor->folder))
		return false;
	return !name || !strcasecmp(name, sensor->name) ||
	       (sensor->alias && !strcasecmp(name, sensor->alias));
}

struct sensors hwmon_find(const struct machine *machine, const char *device, const char *name)
{
	scoped(sensors) struct sensors all = all_sensors(machine);
	struct sensors found = {};

	vec_for_each(sensor, &all) {
		if (!is_meant(sensor, device, name))
			continue;
		vec_push(&found, *sensor);
		*sensor = (struct sensor){};
	}
	return found;
}

void drop_sensors(struct sensors *sensors)
{
	vec_for_each(sensor, sensors) {
		free(sensor->device);
		free(sensor->folder);
		free(sensor->name);
		free(sensor->alias);
	}
	vec_deinit(sensors);
}

char *sensor_full_name(const struct sensor *sensor)
{
	return str_fmt("%s/%s/", sensor->has_namesake ? sensor->folder : sensor->device,
		       sensor->name);
}

struct encoding sensor_encoding(const struct machine *machine, const struct sensor *sensor)
{
	struct encoding enc = { .pmu = machine_pmu(machine, "tool"),
				.code = sensor->code,
				.scale = sensor->scale,
				.unit = str_dup(sensor->unit),
				.snapshot = sensor->is_level };

	enc.code.type = enc.pmu->type;
	return enc;
}

char *sensor_path(const struct machine *machine, const struct event_code *code)
{
	return str_fmt(HWMON_DIR "/hwmon%" PRIu64 "/%s%" PRIu32 "_input", machine->sysfs,
		       code->config1, types[code->config2 >> 32].prefix, (uint32_t)code->config2);
}
