// SPDX-License-Identifier: BSD-2-Clause
/* Takes each input as a command line, as a gate, and as a saved file. */
#include "output/doc/comparison.h"
#include "output/format.h"
#include "compare/sweep.h"
#include "compare/words.h"
#include "output/record_json.h"
#include "util/json_file.h"

static bool succeeds(struct error *err)
{
	bool none = !err;

	error_free(err);
	return none;
}

static void require(bool holds)
{
	if (!holds)
		abort();
}

static void try_command(const char *text)
{
	scoped(strings) struct strings argv = { 0 }, again = { 0 };
	scoped_mem char *line = NULL;

	if (!succeeds(words_split(text, &argv)))
		return;
	line = words_join(argv.at);
	require(succeeds(words_split(line, &again)) && again.n == argv.n);
	for (size_t i = 0; i < argv.n; i++)
		require(str_equal(argv.at[i], again.at[i]));
}

static void try_gate(const char *text)
{
	scoped(gates) struct gates gates = { 0 };
	scoped(side) struct side names = { 0 };

	side_series(&names, &(struct series_id){ SERIES_EVENT, "cycles:u" }, "");
	side_series(&names, &(struct series_id){ SERIES_METRIC, "ipc", "cpu_core" }, "");
	if (succeeds(gates_parse(&gates, text)) && succeeds(gate_resolve(gates.at, &names)))
		require(side_find(&names, &gates.at->id));
}

static void try_comparing(const struct record *record, const struct record *baseline)
{
	static const char *const texts[] = { "x > +1%", "x <= -1", "x > 1" };
	scoped(comparison) struct comparison *comparison = NULL;
	scoped(buffer) struct buffer text = { 0 }, json = { 0 };
	scoped(json) struct json_object *parsed = NULL;
	scoped(gates) struct gates gates = { 0 };

	if (!succeeds(comparison_check(record, baseline)))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		require(succeeds(gates_parse(&gates, texts[i])));
		gates.at[i].id = record->sides.at->series.at->id;
	}
	comparison = comparison_new(record, baseline, &gates);
	put_comparison_text(&text, comparison, &(struct comparison_style){ 0 });
	put_comparison_csv(&text, comparison, &(struct comparison_style){ 0 });
	markdown_format.put_comparison(&text, comparison, &(struct comparison_style){ 0 });
	html_format.put_comparison(&text, comparison, &(struct comparison_style){ 0 });
	put_comparison_json(&json, comparison, &(struct comparison_style){ 0 });
	put_char(&json, '\0');
	require(succeeds(json_text_parse(json.at, &parsed)));
}

static void try_saved(const char *text)
{
	scoped(record) struct record record = { 0 }, again = { 0 };
	scoped_mem char *saved = NULL;

	if (!succeeds(saved_parse(text, "input", &record)))
		return;
	saved = saved_format(&record);
	require(succeeds(saved_parse(saved, "saved", &again)));
	try_comparing(&record, NULL);
	try_comparing(&record, &again);
}

static void try_parameter(const char *text)
{
	scoped(sweep) struct sweep sweep = { 0 };

	if (succeeds(sweep_parse(&sweep, text)))
		free(sweep_fill(&sweep, sweep_nr_points(&sweep) - 1, text));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	scoped_mem char *text = str_ndup(size ? (const char *)data : "", size);

	try_command(text);
	try_gate(text);
	try_parameter(text);
	try_saved(text);
	return 0;
}
