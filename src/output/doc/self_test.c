// SPDX-License-Identifier: BSD-2-Clause
#include "output/doc/self_test.h"

#include <inttypes.h>
#include <limits.h>
#include <sys/utsname.h>

#include "output/doc/document.h"
#include "output/doc/terminal.h"
#include "output/doc/topology.h"
#include "output/json_writer.h"
#include "util/file.h"

struct self_test {
	const struct scorecard *scorecard;
	const struct machine *machine;
	struct utsname kernel;
};

static const struct {
	const char *name;
	enum colour colour;
} verdicts[] = {
	[SCORE_OK] = { "ok", COLOUR_GREEN },
	[SCORE_MISMATCH] = { "mismatch", COLOUR_RED },
	[SCORE_SKIPPED] = { "skipped", COLOUR_YELLOW },
};

static const char *const results[] = {
	[SELF_TEST_PASSED] = "passed",
	[SELF_TEST_FAILED] = "failed",
	[SELF_TEST_INCONCLUSIVE] = "inconclusive",
};

/* The sysctls under kernel. that decide what may be counted, and how many counters are free. */
static const char *const sysctls[] = { "perf_event_paranoid", "nmi_watchdog" };

static bool read_sysctl(const char *name, int *ret)
{
	scoped_mem char *text = file_value("/proc/sys/kernel/%s", name);

	return text && str_to_int(text, INT_MIN, INT_MAX, ret);
}

static void add_numbers(struct table *table, const struct score *score)
{
	double expected = (double)score->expected;

	table_add(table, ALIGN_RIGHT, "%" PRId64, score->expected);
	table_add(table, ALIGN_RIGHT, "%" PRId64, score->counted);
	if (score->expected)
		table_add(table, ALIGN_RIGHT, "%+.3f%%",
			  100 * ((double)score->counted - expected) / expected);
	else
		table_add(table, ALIGN_RIGHT, "-");
	table_add(table, ALIGN_RIGHT, "%g%%", 100 * score->tolerance);
}

/* Many lines may be skipped for one reason, so each reason is a numbered note below the table. */
static void add_score(struct table *table, const struct score *score, struct strings *notes)
{
	const char *verdict = verdicts[score->verdict].name;
	struct table_cell *cell;

	table_add(table, ALIGN_LEFT, "%s", score->check);
	table_add(table, ALIGN_LEFT, "%s", score->pmu ?: score->event ? "total" : "-");
	table_add(table, ALIGN_LEFT, "%s", score->event ?: "-");
	if (score->why_skipped) {
		for (int column = 0; column < 4; column++)
			table_add(table, ALIGN_RIGHT, "-");
		cell = table_add(table, ALIGN_LEFT, "%s [%zu]", verdict,
				 strings_index(notes, score->why_skipped) + 1);
	} else {
		add_numbers(table, score);
		cell = table_add(table, ALIGN_LEFT, "%s", verdict);
	}
	cell->colour = verdicts[score->verdict].colour;
	table_end_row(table);
}

static void put_scores(struct buffer *out, const struct scorecard *scorecard)
{
	scoped(table) struct table table = {};
	scoped(strings) struct strings notes = {};

	table_titles(&table, "CHECK|CORE PMU|EVENT|>EXPECTED|>COUNTED|>OFF BY|>LIMIT|VERDICT");
	vec_for_each(score, scorecard)
		add_score(&table, score, &notes);
	put_table(out, &table, "");
	if (notes.n || scorecard->notices.n)
		put_char(out, '\n');
	for (size_t i = 0; i < notes.n; i++) {
		put_fmt(out, "[%zu] ", i + 1);
		put_between(out, "", notes.at[i], "\n");
	}
	vec_for_each(notice, &scorecard->notices)
		put_between(out, "While counting: ", notice->text, "\n");
}

static void put_cores(struct buffer *out, const struct machine *machine)
{
	scoped(table) struct table table = {};

	table_titles(&table, "CORE PMU|CPUS|>TYPE|MODEL|ID");
	vec_for_each(core, &machine->cores) {
		struct core_model model = machine_core_model(machine, *core);
		scoped_mem char *id = core_model_id(&model);

		table_add_pmu(&table, *core);
		table_add(&table, ALIGN_LEFT, "%s", model.name ?: "unknown");
		table_add(&table, ALIGN_LEFT, "%s", id ?: "unknown");
		table_end_row(&table);
	}
	put_char(out, '\n');
	put_table(out, &table, "");
}

static void put_text(struct buffer *out, const void *data)
{
	const struct self_test *test = data;
	const struct scorecard *scorecard = test->scorecard;
	scoped_mem char *kernel = str_fmt("%s %s, %s", test->kernel.release, test->kernel.machine,
					  test->kernel.version);
	scoped_mem char *processor = machine_cpuinfo(test->machine, "model name");
	scoped_mem char *online = cpuset_format(test->machine->online);
	int value;

	put_scores(out, scorecard);
	put_fmt(out, "\nSelf-test:  %s (%zu ok, %zu mismatched, %zu skipped)\n",
		results[scorecard_result(scorecard)], scorecard_count(scorecard, SCORE_OK),
		scorecard_count(scorecard, SCORE_MISMATCH),
		scorecard_count(scorecard, SCORE_SKIPPED));
	put_fmt(out, "hstat:      %s, as uid %u\n", PACKAGE_VERSION, geteuid());
	put_between(out, "Kernel:     ", kernel, "\n");
	for (size_t i = 0; i < ARRAY_SIZE(sysctls); i++)
		if (read_sysctl(sysctls[i], &value))
			put_fmt(out, "            kernel.%s = %d\n", sysctls[i], value);
	if (processor)
		put_between(out, "Processor:  ", processor, "\n");
	put_fmt(out, "CPUs:       %s online\n", online);
	if (test->machine->cores.n)
		put_cores(out, test->machine);
}

static void put_json_number(struct buffer *out, const char *key, bool known, long double value)
{
	if (known)
		json_put_real(out, key, value);
	else
		json_put_null(out, key);
}

static void put_json_score(struct buffer *out, const struct score *score)
{
	bool judged = score->verdict != SCORE_SKIPPED;

	json_begin_object(out, NULL);
	json_put_string(out, "check", score->check);
	json_put_string(out, "pmu", score->pmu);
	json_put_string(out, "event", score->event);
	put_json_number(out, "expected", judged, score->expected);
	put_json_number(out, "counted", judged, score->counted);
	put_json_number(out, "tolerance", judged, score->tolerance);
	json_put_string(out, "verdict", verdicts[score->verdict].name);
	json_put_string(out, "why_skipped", score->why_skipped);
	json_end_object(out);
}

static void put_json_notices(struct buffer *out, const struct notices *notices)
{
	json_begin_array(out, "notices");
	vec_for_each(notice, notices) {
		json_begin_object(out, NULL);
		json_put_string(out, "code", notice_name(notice->code));
		json_put_string(out, "message", notice->text);
		json_end_object(out);
	}
	json_end_array(out);
}

static void put_json_kernel(struct buffer *out, const struct utsname *kernel)
{
	json_begin_object(out, "kernel");
	json_put_string(out, "release", kernel->release);
	json_put_string(out, "version", kernel->version);
	json_put_string(out, "architecture", kernel->machine);
	for (size_t i = 0; i < ARRAY_SIZE(sysctls); i++) {
		int value = 0;
		bool known = read_sysctl(sysctls[i], &value);

		put_json_number(out, sysctls[i], known, value);
	}
	json_end_object(out);
}

static void put_json_topology(struct buffer *out, const struct machine *machine)
{
	scoped_mem char *processor = machine_cpuinfo(machine, "model name");

	json_begin_object(out, "topology");
	json_put_string(out, "processor", processor);
	json_put_cpus(out, "online", machine->online);
	json_begin_array(out, "pmus");
	vec_for_each(core, &machine->cores) {
		struct core_model model = machine_core_model(machine, *core);
		scoped_mem char *id = core_model_id(&model);

		json_begin_object(out, NULL);
		json_put_string(out, "name", (*core)->name);
		json_put_cpus(out, "cpus", (*core)->cpus);
		json_put_u64(out, "type", (*core)->type);
		json_put_string(out, "model", model.name);
		json_put_string(out, "model_id", id);
		json_end_object(out);
	}
	json_end_array(out);
	json_end_object(out);
}

static void put_json(struct buffer *out, const void *data)
{
	const struct self_test *test = data;

	json_begin_document(out, "self-test");
	json_put_string(out, "version", PACKAGE_VERSION);
	json_put_string(out, "result", results[scorecard_result(test->scorecard)]);
	JSON_PUT_ARRAY(out, "checks", score, test->scorecard, put_json_score(out, score));
	put_json_notices(out, &test->scorecard->notices);
	json_put_u64(out, "uid", geteuid());
	put_json_kernel(out, &test->kernel);
	put_json_topology(out, test->machine);
	json_end_document(out);
}

struct error *output_self_test(const struct output_options *options,
			       const struct scorecard *scorecard, const struct machine *machine)
{
	struct self_test test = { .scorecard = scorecard, .machine = machine };

	uname(&test.kernel);
	return output_document(options, "--self-test", &(struct document){ put_text, put_json },
			       &test);
}
