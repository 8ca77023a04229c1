// SPDX-License-Identifier: BSD-2-Clause
/*
 * The memory of --regions, where the command can write anything. Each half of the input is repeated
 * over the first records, and read. The report must print in every format.
 */
#include <fcntl.h>

#include "count/self/region_area.h"
#include "measure/measure.h"
#include "output/format.h"
#include "tests/unit/support/fuzz.h"

#define FILLED_SIZE 2048

static struct measure *new_measure(struct request *request, bool per_thread)
{
	static const struct backend_ops *const backends[] = { &regions_backend, NULL };
	const struct platform platform = { fuzz_machine("rig"), &trusting_probe, backends };
	struct measure *measure = NULL;

	request->target = &target_command;
	request->selection =
		(struct selection){ .regions = true, .regions_per_thread = per_thread };
	request->breakdown = BREAKDOWN_FULL;
	vec_push(&request->events, (struct event_option){ "cycles,instructions,page-faults" });
	if (measure_new(request, &platform, NULL, &measure))
		abort();
	return measure;
}

static void scribble(struct measure *measure, const uint8_t *data, size_t size)
{
	const char *path = str_after(measure_variable(measure), REGIONS_VARIABLE "=");
	const uint32_t news = data[0], nr_records = data[size - 1];
	scoped_fd int fd = open(path, O_WRONLY | O_CLOEXEC);
	uint8_t records[FILLED_SIZE];

	for (size_t i = 0; i < sizeof(records); i++)
		records[i] = data[i % size];
	if (pwrite(fd, &news, sizeof(news), offsetof(struct region_area, news)) < 0 ||
	    pwrite(fd, &nr_records, sizeof(nr_records), offsetof(struct region_area, nr_records)) <
		    0 ||
	    pwrite(fd, records, sizeof(records), offsetof(struct region_area, recipe)) < 0 ||
	    pwrite(fd, records, sizeof(records), offsetof(struct region_area, records)) < 0)
		abort();
	fuzz_succeeded(measure_read(measure, NULL));
}

static void print(const struct report *report, const struct output_format *format)
{
	const struct output_options options = {
		.format = format, .separator = ",", .path = "/dev/null", .log_fd = -1
	};
	struct output *output = NULL;

	if (output_open(&options, &output) || output_start(output) ||
	    output_report(output, report, NULL) || output_close(output))
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
#define ADDRESS(name) &name##_format,
	static const struct output_format *const formats[] = { FORMATS(ADDRESS) };
	static struct request requests[2];
	static struct measure *measures[2];
	size_t per_thread = size % 2, half = size / 2;

	if (!half)
		return 0;
	if (!measures[per_thread])
		measures[per_thread] = new_measure(&requests[per_thread], per_thread);

	struct measure *measure = measures[per_thread];

	measure_keep(measure, (struct keep){ .run = true });
	if (measure_open(measure, getpid(), NULL) || measure_enable(measure, NULL, true))
		abort();
	scribble(measure, data, half);
	measure_expect_end(measure);
	scribble(measure, data + half, half);
	measure_close(measure);

	scoped(report) struct report *report = measure_report(measure, SPAN_RUN);

	print(report, formats[half % ARRAY_SIZE(formats)]);
	return 0;
}
