/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * hwmon.h: the sensors in /sys/class/hwmon, by the names that perf 7.3 gives them. They are tool
 * events, since hstat reads their files itself.
 */
#pragma once

#include "pmu/event/event.h"

struct sensor {
	char *device;	   /* hwmon_coretemp */
	char *folder;	   /* hwmon3, which names the device too */
	bool has_namesake; /* Another device has the same name. */
	char *name;	   /* temp1 */
	char *alias;	   /* temp_package_id_0, from its label; or NULL */
	const char *quantity, *unit;
	double scale;
	bool is_level; /* Otherwise it only grows, as energy does. */
	struct event_code code;
};

struct sensors {
	VEC_FIELDS(struct sensor);
};

/* Whether @name has the form of a sensor's. It reads nothing. */
bool hwmon_may_name(const char *name);
/* The sensors that have this name or alias, on the devices that match a glob. NULL matches all. */
struct sensors hwmon_find(const struct machine *machine, const char *device, const char *name);
void drop_sensors(struct sensors *sensors);

/* DEVICE/NAME/, in a form that means this sensor alone. The caller frees it. */
char *sensor_full_name(const struct sensor *sensor);
struct encoding sensor_encoding(const struct machine *machine, const struct sensor *sensor);
/* The file that holds the value of the sensor with this code. The caller frees it. */
char *sensor_path(const struct machine *machine, const struct event_code *code);
