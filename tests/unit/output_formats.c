// SPDX-License-Identifier: BSD-2-Clause
/* Each format to the byte, for made-up readings on the rig's machine. */
#include <fcntl.h>
#include <malloc.h>
#include <pty.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <termios.h>

#include <cmocka.h>

#include "output/format.h"
#include "report/sums.h"
#include "tests/unit/support/fixture.h"
#include "util/clock.h"
#include "util/file.h"

#define MS NS_PER_MS

struct scene {
	struct machine *machine;
	struct request request;
	struct plan *plan;
	struct readings readings;
	struct sums *sums;
	struct report *kept; /* If it is set, it is printed in place of a new report. */
	struct output_options options;
	enum report_kind kind;
	char *text, *warnings; /* of the last print() */
};

static int scene_new(void **state)
{
	struct scene *scene = mem_new(1, struct scene);

	scene->machine = fixture_new("rig");
	scene->request.target = &target_cpus;
	*state = scene;
	return 0;
}

static void free_all_but_the_report(struct scene *scene)
{
	sums_free(take_ptr(&scene->sums));
	readings_deinit(&scene->readings);
	plan_free(take_ptr(&scene->plan));
	request_deinit(&scene->request);
	scene->request = (struct request){};
	fixture_free(take_ptr(&scene->machine));
}

static int scene_free(void **state)
{
	struct scene *scene = *state;

	free_all_but_the_report(scene);
	report_free(scene->kept);
	free(scene->text);
	free(scene->warnings);
	free(scene);
	return 0;
}

static void plan_events(struct scene *scene, const char *events)
{
	if (events)
		vec_push(&scene->request.events, (struct event_option){ events });
	assert_null(plan_new(&scene->request, scene->machine, &trusting_probe, &scene->plan));
	scene->sums = sums_new(scene->plan);
}

/* Give @reading to each counter that has @label, on the first of its CPUs. */
static void give(struct scene *scene, const char *label, struct reading reading)
{
	size_t before = scene->readings.values.n;

	vec_for_each(counter, &scene->plan->counters) {
		if (counter->role == ROLE_RESIDENCY || !str_equal(counter->label, label))
			continue;
		reading.counter = counter - scene->plan->counters.at;
		reading.cpu = cpuset_first(counter->cpus);
		vec_push(&scene->readings.values, reading);
	}
	assert_true(scene->readings.values.n > before);
}

static void count_part(struct scene *scene, const char *label, uint64_t raw, int running_ms)
{
	give(scene, label,
	     (struct reading){ .subject = NO_INDEX,
			       .raw = raw,
			       .enabled_ns = 100 * MS,
			       .running_ns = running_ms * MS });
}

static void count(struct scene *scene, const char *label, uint64_t raw)
{
	count_part(scene, label, raw, 100);
}

static void spend(struct scene *scene, const char *pmu, int ms)
{
	vec_for_each(counter, &scene->plan->counters)
		if (counter->role == ROLE_RESIDENCY && str_equal(counter->pmu->name, pmu))
			vec_push(&scene->readings.values,
				 (struct reading){ counter - scene->plan->counters.at, ANY_CPU,
						   NO_INDEX, .enabled_ns = ms * MS });
}

static void end_span(struct scene *scene, int ms)
{
	scene->readings.elapsed_ns = ms * MS;
	scene->readings.time_ns = 1767605400 * NS_PER_S;
	sums_add(scene->sums, &scene->readings);
	readings_deinit(&scene->readings);
	scene->readings = (struct readings){};
}

static char *contents(int fd)
{
	scoped_mem char *path = str_fmt("/proc/self/fd/%d", fd);
	char *text;

	assert_null(file_read(path, 1 << 20, NULL, &text));
	return text;
}

static void print_to(struct scene *scene, const struct output_format *format, int fd)
{
	scoped(report) struct report *fresh = scene->kept ? NULL : report_new(scene->sums);
	struct report *report = scene->kept ?: fresh;
	scoped_fd int errors = memfd_create("stderr", 0), real_stderr = dup(STDERR_FILENO);
	struct output *output;
	struct error *err;

	report->kind = scene->kind;
	report->since_start_ns = 1500 * MS;
	scene->options.format = format;
	scene->options.separator = ",";
	scene->options.log_fd = fd;
	assert_null(output_open(&scene->options, &output));
	assert_null(output_start(output));
	dup2(errors, STDERR_FILENO);
	err = output_report(output, report, NULL);
	dup2(real_stderr, STDERR_FILENO);
	str_replace(&scene->warnings, contents(errors));
	assert_null(err);
	assert_null(output_close(output));
}

/* Text keeps perf's spaces at the ends of lines, which are not worth spelling out here. */
static const char *trim_lines(char *text)
{
	char *out = text;

	for (const char *in = text; *in; *out++ = *in++)
		while (*in == '\n' && out > text && out[-1] == ' ')
			out--;
	*out = '\0';
	return text;
}

static const char *print(struct scene *scene, const struct output_format *format)
{
	scoped_fd int fd = memfd_create("output", 0);

	print_to(scene, format, fd);
	str_replace(&scene->text, contents(fd));
	return trim_lines(scene->text);
}

static const char *print_on_terminal(struct scene *scene, unsigned short columns)
{
	scoped_fd int screen = -1, line = -1;
	struct termios raw = {};
	size_t len = 0;
	ssize_t got;

	cfmakeraw(&raw);
	assert_int_equal(openpty(&screen, &line, NULL, &raw, &(struct winsize){ 24, columns }), 0);
	print_to(scene, &text_format, line);
	drop_fd(&line);
	str_replace(&scene->text, mem_new(4096, char));
	while ((got = read(screen, scene->text + len, 4095 - len)) > 0)
		len += got;
	return trim_lines(scene->text);
}

#define assert_has(text, part)                                         \
	do {                                                           \
		const char *text_ = (text);                            \
		if (!strstr(text_, part))                              \
			fail_msg("expected\n%s\nin\n%s", part, text_); \
	} while (0)

static void visit_both_core_types(struct scene *scene)
{
	static char sleep[] = "sleep", one[] = "1\n", *const command[] = { sleep, one, NULL };

	scene->options.command = command;
	scene->request.target = &target_command;
	plan_events(scene, "cycles,instructions");
	count(scene, "cpu_atom/cycles/", 200000000);
	count(scene, "cpu_atom/instructions/", 100000000);
	count(scene, "cpu_core/cycles/", 400000000);
	count(scene, "cpu_core/instructions/", 800000000);
	spend(scene, "cpu_atom", 100);
	spend(scene, "cpu_core", 100);
	scene->readings.user_ns = 150 * MS;
	end_span(scene, 200);
}

static void text_has_totals_and_time_by_core_type(void **state)
{
	visit_both_core_types(*state);
	assert_string_equal(
		print(*state, &text_format),
		"\n Performance counter stats for 'sleep 1\\x0a':\n\n"
		"         200000000      cpu_atom/cycles/                 #    2.000 GHz\n"
		"         400000000      cpu_core/cycles/                 #    4.000 GHz\n"
		"         100000000      cpu_atom/instructions/           #    0.50  insn per cycle\n"
		"         800000000      cpu_core/instructions/           #    2.00  insn per cycle\n"
		"\n Totals over all core types:\n\n"
		"         600000000      cycles                           #    3.000 GHz\n"
		"         900000000      instructions                     #    1.50  insn per cycle\n"
		"\n Time on each core type:\n\n"
		"             50.0% on cpu_atom,  50.0% on cpu_core\n"
		"\n       0.200000000 seconds time elapsed\n"
		"\n       0.150000000 seconds user\n"
		"       0.000000000 seconds sys\n\n\n");
}

static void an_interval_has_its_time_by_core_type_in_a_comment(void **state)
{
	struct scene *scene = *state;

	scene->kind = REPORT_INTERVAL;
	visit_both_core_types(scene);
	assert_has(
		print(scene, &text_format),
		"insn per cycle\n#      1.500000000              50.0% on cpu_atom,  50.0% on cpu_core\n");
}

static void perfs_formats_have_only_perfs_rows(void **state)
{
	visit_both_core_types(*state);
	assert_string_equal(
		print(*state, &perf_csv_format),
		"200000000,,cpu_atom/cycles/,100000000,100.00,,\n"
		"400000000,,cpu_core/cycles/,100000000,100.00,,\n"
		"100000000,,cpu_atom/instructions/,100000000,100.00,0.50,insn per cycle\n"
		"800000000,,cpu_core/instructions/,100000000,100.00,2.00,insn per cycle\n");
}

static void counts_are_exact_to_64_bits_in_every_format(void **state)
{
	plan_events(*state, "cs");
	count(*state, "cs", UINT64_MAX - 2);
	end_span(*state, 100);
	assert_has(print(*state, &text_format), "\n18446744073709551613      cs");
	assert_has(print(*state, &perf_csv_format), "18446744073709551613,,cs,");
	assert_has(print(*state, &perf_json_format), "\"18446744073709551613.000000\"");
	assert_has(print(*state, &csv_format),
		   ",counted,,18446744073709551613,,18446744073709551613,");
	assert_has(print(*state, &json_format), "\"value\":18446744073709551613,");
	assert_has(print(*state, &prometheus_format), "\"software\"} 18446744073709551613\n");
}

static void a_multiplexed_count_shows_its_share(void **state)
{
	plan_events(*state, "cpu_core/branches/");
	give(*state, "cpu_core/branches/",
	     (struct reading){
		     .subject = NO_INDEX, .raw = 200, .enabled_ns = 300, .running_ns = 200 });
	end_span(*state, 100);
	assert_has(print(*state, &text_format), "  (66.67%)\n");
	assert_string_equal(print(*state, &perf_csv_format),
			    "300,,cpu_core/branches/,200,66.00,,\n");
	assert_has(print(*state, &json_format), "\"coverage\":0.666666666666667}");
}

static void a_total_that_lacks_a_core_type_is_marked(void **state)
{
	struct scene *scene = *state;

	scene->request.hybrid_merge = true;
	plan_events(scene, "branches");
	count(scene, "cpu_core/branches/", 7);
	count_part(scene, "cpu_atom/branches/", 0, 0);
	end_span(scene, 100);
	assert_has(print(scene, &text_format), "  (incomplete)\n");
	assert_has(print(scene, &json_format),
		   "\"value\":7,\"unit\":\"\",\"quality\":\"incomplete\",\"complete\":false}");
	assert_has(print(scene, &csv_format), ",false,,incomplete,");
	print(scene, &perf_csv_format);
	assert_has(scene->warnings, "branches is incomplete");
}

static void an_inexact_ratio_is_marked(void **state)
{
	struct scene *scene = *state;

	scene->request.hybrid_merge = true;
	plan_events(scene, "{cycles},instructions");
	count(scene, "cpu_core/cycles/", 100);
	count(scene, "cpu_core/instructions/", 200);
	count_part(scene, "cpu_atom/cycles/", 50, 50);
	count_part(scene, "cpu_atom/instructions/", 25, 50);
	end_span(scene, 100);
	assert_has(print(scene, &text_format), "1.25  insn per cycle (inexact)");
	assert_has(
		print(scene, &json_format),
		"\"value\":1.25,\"unit\":\"insn per cycle\",\"quality\":\"estimated\",\"exact\":false");
	print(scene, &perf_json_format);
	assert_has(scene->warnings, "inexact value for ipc");
	scene->options.metric_only = true;
	assert_has(print(scene, &text_format), "(inexact) 1.25");
}

static void a_scaled_metric_is_marked_and_brings_no_warning(void **state)
{
	struct scene *scene = *state;

	scene->request.cpus = "0";
	vec_push(&scene->request.metrics, "ghz");
	plan_events(scene, NULL);
	count_part(scene, "cpu_core/cycles/", 200000000, 50);
	end_span(scene, 100);
	assert_has(print(scene, &text_format), " (estimated)");
	assert_has(print(scene, &csv_format), ",false,estimated,");
	assert_has(
		print(scene, &prometheus_format),
		"hstat_metric_quality{metric=\"ghz\",pmu=\"cpu_core\",quality=\"estimated\"} 1\n");
	assert_null(strstr(print(scene, &perf_csv_format), "estimated"));
	assert_string_equal(scene->warnings, "");
	scene->options.metric_only = true;
	assert_has(print(scene, &text_format), "(estimated) 4.0");
	assert_has(print(scene, &perf_json_format), "0(estimated)\"}\n");
	assert_has(print(scene, &perf_csv_format), "0(estimated),\n");
	assert_string_equal(scene->warnings, "");
}

static void lose_time(struct scene *scene)
{
	plan_touch_all(scene->plan,
		       notices_add(&scene->readings.notices, NOTICE_TIME_MISMATCH, "lost"));
	end_span(scene, 0);
}

static void a_loss_marks_all_that_is_made_from_it_in_every_format(void **state)
{
	struct scene *scene = *state;

	visit_both_core_types(scene);
	lose_time(scene);
	assert_has(
		print(scene, &text_format),
		"cpu_core/instructions/           #    2.00  insn per cycle (incomplete)  (incomplete)\n");
	assert_has(scene->text, "1.50  insn per cycle (incomplete)  (incomplete)\n");
	assert_has(scene->text, "50.0% on cpu_core  (incomplete)\n");
	assert_null(strstr(print(scene, &json_format), "\"quality\":\"exact\""));
	assert_has(
		scene->text,
		"\"notices\":[{\"code\":\"time-mismatch\",\"effect\":\"incomplete\",\"counters\":["
		"{\"id\":0,\"event\":\"cycles\",\"pmu\":\"cpu_atom\"},");
	assert_has(scene->text, "\"subjects\":[],\"message\":\"lost\"}],\"warnings\":[\"lost\"]");
	assert_null(strstr(print(scene, &csv_format), ",exact\n"));
	assert_has(
		print(scene, &prometheus_format),
		"hstat_event_quality{event=\"cycles\",pmu=\"cpu_atom\",quality=\"incomplete\"} 1\n");
	assert_has(scene->text,
		   "hstat_residency_quality{pmu=\"cpu_atom\",quality=\"incomplete\"} 1\n");
	assert_has(scene->text, "hstat_notices{code=\"time-mismatch\",effect=\"incomplete\"} 1\n");
	print(scene, &perf_csv_format);
	assert_string_equal(scene->warnings, "hstat: warning: lost\n");
	scene->options.metric_only = true;
	assert_has(print(scene, &perf_csv_format), "0.50(incomplete),2.00(incomplete),\n");
}

static void metric_only_titles_tell_all_columns_apart(void **state)
{
	struct scene *scene = *state;

	scene->options.metric_only = true;
	plan_events(
		scene,
		"cycles:u,instructions:u,cpu_core/cycles/k,cpu_core/instructions/k,cpu_core/instructions/k");
	count(scene, "cpu_core/cycles:u/", 100);
	count(scene, "cpu_core/instructions:u/", 200);
	count(scene, "cpu_core/cycles/k", 100);
	count(scene, "cpu_core/instructions/k", 300);
	end_span(scene, 100);
	assert_string_equal(print(scene, &perf_csv_format),
			    "insn per cycle (cpu_atom),insn per cycle (cpu_core) (instructions:u),"
			    "insn per cycle (cpu_core) (instructions:k),"
			    "insn per cycle (cpu_core) (instructions:k) #2,\n"
			    ",2.00,3.00,3.00,\n");
}

static void repeats_have_noise_and_a_table(void **state)
{
	struct scene *scene = *state;

	scene->options.table = true;
	plan_events(scene, "cs");
	for (int run = 0; run < 2; run++) {
		count(scene, "cs", 90 + 21 * run);
		end_span(scene, 80 + 40 * run);
		sums_end_run(scene->sums);
	}
	assert_has(print(scene, &text_format),
		   "  ( +- 10.45% )\n\n"
		   "            # Table of individual measurements:\n"
		   "            0.0800 (-0.0200) ######\n"
		   "            0.1200 (+0.0200) ####\n\n"
		   "            # Final result:\n"
		   "            0.1000 +- 0.0200 seconds time elapsed  ( +- 20.00% )\n");
	assert_has(print(scene, &json_format), "\"run_elapsed_ns\":[80000000,120000000]");
	assert_has(print(scene, &json_format), "\"value\":100.5,");
}

static void intervals_of_repeats_have_the_noise_field_too(void **state)
{
	struct scene *scene = *state;

	scene->kind = REPORT_INTERVAL;
	scene->options.repeats = true;
	plan_events(scene, "cs");
	count(scene, "cs", 5);
	end_span(scene, 100);
	assert_string_equal(print(scene, &perf_csv_format),
			    "1.500000000,5,,cs,0.00%,100000000,100.00,,\n");
}

static void count_topdown(struct scene *scene)
{
	plan_events(scene, NULL);
	count(scene, "cpu_core/slots/", 1000);
	count(scene, "cpu_core/topdown-retiring/", 400);
	count(scene, "cpu_core/topdown-bad-spec/", 100);
	count(scene, "cpu_core/topdown-fe-bound/", 200);
	count(scene, "cpu_core/topdown-be-bound/", 300);
	count(scene, "cpu_atom/cycles/", 200);
	count(scene, "cpu_atom/topdown-retiring/", 150);
	count(scene, "cpu_atom/topdown-bad-spec/", 50);
	count(scene, "cpu_atom/topdown-fe-bound/", 250);
	count(scene, "cpu_atom/topdown-be-bound/", 550);
	end_span(scene, 100);
}

static void topdown_has_the_core_types_side_by_side(void **state)
{
	struct scene *scene = *state;

	scene->request.topdown_level = 1;
	scene->options.metric_only = true;
	count_topdown(scene);
	assert_has(print(scene, &text_format), "   Top-down             cpu_atom  cpu_core\n");
	assert_has(scene->text, "   tma_retiring           15.0 %    40.0 %\n");
	assert_has(scene->text, "   tma_backend_bound      55.0 %    30.0 %\n");
	assert_has(print(scene, &perf_json_format), "\"%  tma_retiring (cpu_atom)\" : \"15.0\"");
	scene->kind = REPORT_INTERVAL;
	assert_has(print(scene, &text_format), "   1.500000000          cpu_atom  cpu_core\n");
}

static void topdown_marks_what_is_incomplete(void **state)
{
	struct scene *scene = *state;

	scene->request.topdown_level = 1;
	scene->options.metric_only = true;
	count_topdown(scene);
	lose_time(scene);
	assert_has(print(scene, &text_format), "   tma_retiring          !15.0 %   !40.0 %\n");
	assert_has(scene->text, "\n   ! incomplete: ");
}

static void a_terminal_gets_bars_that_fit_and_colour_unless_refused(void **state)
{
	struct scene *scene = *state;

	scene->request.topdown_level = 1;
	scene->options.metric_only = true;
	count_topdown(scene);
	setenv("TERM", "xterm", 1);
	setenv("NO_COLOR", "1", 1);
	assert_has(print_on_terminal(scene, 90),
		   "15.0 %  ###                     40.0 %  ########\n");
	assert_null(strchr(scene->text, '\033'));
	assert_null(strchr(print_on_terminal(scene, 50), '#'));
	unsetenv("NO_COLOR");
	assert_has(print_on_terminal(scene, 90), "\033[32m########");
	assert_null(strchr(print(scene, &text_format), '\033'));
}

static void the_default_topdown_rows_have_perfs_heading(void **state)
{
	count_topdown(*state);
	assert_has(print(*state, &text_format),
		   "\n             TopdownL1 (cpu_core)                 #  ");
	assert_has(print(*state, &perf_csv_format),
		   "\n,100000000,100.00,,,,TopdownL1 (cpu_core)\n,,,,,");
	assert_has(print(*state, &perf_json_format),
		   "\n{\"event-runtime\" : 100000000, \"pcnt-running\" : 100.00, "
		   "\"metricgroup\" : \"TopdownL1 (cpu_core)\"}\n{\"metric-value\" : ");
}

static void a_metric_without_a_value_says_why(void **state)
{
	struct scene *scene = *state;

	vec_push(&scene->request.metrics, "tma_memory_bound");
	plan_events(scene, NULL);
	end_span(scene, 100);
	print(scene, &text_format);
	assert_has(scene->warnings, "no value on cpu_atom for tma_memory_bound: no formula");
	assert_has(
		print(scene, &json_format),
		"\"value\":null,\"unit\":\"%\",\"quality\":\"incomplete\",\"exact\":false,\"why_not\"");
	assert_has(print(scene, &prometheus_format), "exact=\"false\"} NaN\n");
}

static void programs_have_their_runs_once_for_each_core_type(void **state)
{
	struct scene *scene = *state;
	struct reading reading = {
		.raw = 70, .enabled_ns = 9, .running_ns = 9, .runs = 7, .counted_runs = 7
	};

	scene->request.target = &target_progs;
	scene->request.selection.progs = "a,b";
	plan_events(scene, "cpu-clock,cycles,instructions");
	readings_subject(&scene->readings, &target_progs, "a", 5);
	reading.subject = readings_subject(&scene->readings, &target_progs, "b", 6);
	give(scene, "cpu-clock", reading);
	give(scene, "cpu_atom/cycles/", reading);
	give(scene, "cpu_atom/instructions/", reading);
	end_span(scene, 100);
	assert_has(print(scene, &text_format), " Runs of BPF programs:\n\n"
					       "   0 runs of  a-5  on cpu_atom\n"
					       "   0 runs of  a-5  on cpu_core\n"
					       "   7 runs of  b-6  on cpu_atom\n"
					       "   0 runs of  b-6  on cpu_core\n\n");
	assert_has(scene->text, "10.00  per run");
	assert_has(print(scene, &perf_csv_format), "\nb-6,70,,cpu_atom/cycles/,");
	assert_has(print(scene, &prometheus_format),
		   "hstat_prog_runs_total{pmu=\"cpu_atom\",prog=\"b\",prog_id=\"6\"} 7\n");
}

static void long_waits_are_listed(void **state)
{
	struct scene *scene = *state;

	scene->request.target = &target_command;
	scene->request.off_cpu = true;
	scene->request.selection.off_cpu_thresh_ns = MS;
	plan_events(scene, "cs");
	vec_push(&scene->readings.waits,
		 (struct long_wait){ 42, "a\033b", { 3 }, OFF_CPU_BLOCKED, 25 * MS });
	end_span(scene, 100);
	assert_has(print(scene, &text_format),
		   "   25.00 msec  blocked  a\\x1bb-42  CPU3  cpu_atom\n");
	assert_has(
		print(scene, &json_format),
		"[{\"tid\":42,\"comm\":\"a\\u001bb\",\"cpu\":3,\"pmu\":\"cpu_atom\",\"kind\":\"blocked\",\"ns\":25000000}]");
	assert_has(print(scene, &csv_format), ",blocked,cpu_atom,,,,,,,3,a\\x1bb,42,");
	print(scene, &perf_csv_format);
	assert_has(scene->warnings, "cannot list long waits");
}

static void a_repeated_event_is_a_series_of_its_own(void **state)
{
	plan_events(*state, "cs,software/config=3,name='cs#2'/,cs");
	count(*state, "cs", 1);
	count(*state, "cs#2", 2);
	end_span(*state, 100);
	assert_has(print(*state, &prometheus_format),
		   "# TYPE hstat_events_total counter\n"
		   "hstat_events_total{event=\"cs\",pmu=\"software\"} 1\n"
		   "hstat_events_total{event=\"cs#2\",pmu=\"software\"} 2\n"
		   "hstat_events_total{event=\"cs#3\",pmu=\"software\"} 1\n");
}

static void a_level_is_a_gauge(void **state)
{
	struct scene *scene = *state;

	fixture_write(scene->machine,
		      "sys/bus/event_source/devices/power/events/energy-pkg.snapshot", "1\n");
	plan_events(scene, "power/energy-pkg/");
	count(scene, "power/energy-pkg/", 3ULL << 31);
	end_span(scene, 100);
	assert_has(
		print(scene, &prometheus_format),
		"# TYPE hstat_event_level gauge\nhstat_event_level{event=\"energy-pkg\",pmu=\"power\"} 1.5\n");
	assert_null(strstr(scene->text, "hstat_events_total"));
}

static void count_in_thread(struct scene *scene, const char *name, uint32_t tid)
{
	size_t subject = readings_subject(&scene->readings, &target_tasks, name, tid);

	vec_for_each(counter, &scene->plan->counters)
		vec_push(&scene->readings.values,
			 (struct reading){ counter - scene->plan->counters.at, ANY_CPU, subject,
					   tid, MS, MS });
}

static void plan_threads(struct scene *scene, const char *events)
{
	scene->request.target = &target_tasks;
	scene->request.selection.per_thread = true;
	vec_push(&scene->request.selection.pids, 7);
	plan_events(scene, events);
}

static void wide_names_line_up(void **state)
{
	plan_threads(*state, "cs");
	count_in_thread(*state, "abcdef", 9);
	count_in_thread(*state, "\u65e5\u672c\u8a9e", 8);
	count_in_thread(*state, "cafe\u0301s!", 7);
	end_span(*state, 100);
	assert_has(print(*state, &text_format),
		   "\n          abcdef-9                        9      cs"
		   "\n          \u65e5\u672c\u8a9e-8                        8      cs"
		   "\n          cafe\u0301s!-7                        7      cs");
}

#define ADDRESS_OF_FORMAT(name) &name##_format,

static void print_in_every_format(struct scene *scene, struct strings *texts)
{
	static const struct output_format *const formats[] = { FORMATS(ADDRESS_OF_FORMAT) };

	for (size_t i = 0; i < 2 * ARRAY_SIZE(formats); i++) {
		scene->options.metric_only = i % 2;
		print(scene, formats[i / 2]);
		strings_addf(texts, "%s%s", scene->warnings, scene->text);
	}
}

static void a_report_outlives_its_sums_plan_and_machine(void **state)
{
	scoped(strings) struct strings before = {}, after = {};
	struct scene *scene = *state;

	vec_push(&scene->request.metrics, "tma_memory_bound,ipc");
	scene->request.off_cpu = true;
	scene->request.selection.off_cpu_thresh_ns = MS;
	plan_threads(scene, "task-clock,cycles,branches,branch-misses");
	count_in_thread(scene, "worker", 7);
	vec_push(&scene->readings.waits,
		 (struct long_wait){ 7, "worker", { 3 }, OFF_CPU_SLEEP, MS });
	end_span(scene, 100);
	lose_time(scene);
	scene->kept = report_new(scene->sums);
	print_in_every_format(scene, &before);
	assert_has(before.at[0], "worker-7");

	/* Freed memory is overwritten, so that a stale pointer shows without ASan too. */
	mallopt(M_PERTURB, '?');
	free_all_but_the_report(scene);
	print_in_every_format(scene, &after);
	mallopt(M_PERTURB, 0);
	for (size_t i = 0; i < before.n; i++)
		assert_string_equal(after.at[i], before.at[i]);
}

#define scene_test(test) cmocka_unit_test_setup_teardown(test, scene_new, scene_free)

int main(void)
{
	const struct CMUnitTest tests[] = {
		scene_test(text_has_totals_and_time_by_core_type),
		scene_test(an_interval_has_its_time_by_core_type_in_a_comment),
		scene_test(perfs_formats_have_only_perfs_rows),
		scene_test(counts_are_exact_to_64_bits_in_every_format),
		scene_test(a_multiplexed_count_shows_its_share),
		scene_test(a_total_that_lacks_a_core_type_is_marked),
		scene_test(an_inexact_ratio_is_marked),
		scene_test(a_scaled_metric_is_marked_and_brings_no_warning),
		scene_test(a_loss_marks_all_that_is_made_from_it_in_every_format),
		scene_test(topdown_marks_what_is_incomplete),
		scene_test(metric_only_titles_tell_all_columns_apart),
		scene_test(repeats_have_noise_and_a_table),
		scene_test(intervals_of_repeats_have_the_noise_field_too),
		scene_test(topdown_has_the_core_types_side_by_side),
		scene_test(a_terminal_gets_bars_that_fit_and_colour_unless_refused),
		scene_test(the_default_topdown_rows_have_perfs_heading),
		scene_test(a_metric_without_a_value_says_why),
		scene_test(programs_have_their_runs_once_for_each_core_type),
		scene_test(long_waits_are_listed),
		scene_test(a_repeated_event_is_a_series_of_its_own),
		scene_test(a_level_is_a_gauge),
		scene_test(wide_names_line_up),
		scene_test(a_report_outlives_its_sums_plan_and_machine),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
