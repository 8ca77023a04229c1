// SPDX-License-Identifier: BSD-2-Clause
/* Numbers, padding, escaping and tables. */
#include <json.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#include "output/escape.h"
#include "output/json_writer.h"
#include "output/doc/terminal.h"
#include "util/lookup.h"

/* What @call puts into the buffer `out`. The caller frees it. */
#define TEXT_OF(call)                                        \
	({                                                   \
		struct buffer buffer_ = {}, *out = &buffer_; \
		call;                                        \
		buffer_take(out, NULL);                      \
	})

#define assert_puts(call, want)                        \
	do {                                           \
		scoped_mem char *got_ = TEXT_OF(call); \
		assert_string_equal(got_, want);       \
	} while (0)

static void fixed_numbers_are_printfs(void **state)
{
	static const double edges[] = { 0,	    0.5,   1.5,	       2.5,  0.125, 0.9996,
					99.9999999, -0.25, -1234.5678, 1e19, 1e30,  INFINITY };
	unsigned short seed[3] = { 1, 2, 3 };

	for (size_t i = 0; i < 20000; i++) {
		double value =
			i / 4 < ARRAY_SIZE(edges) ? edges[i / 4] : pow(10, 24 * erand48(seed) - 6);
		int decimals = (int[]){ 0, 2, 3, 6 }[i % 4];
		scoped_mem char *want = str_fmt("%.*f", decimals, value);

		assert_puts(put_fixed(out, value, decimals), want);
	}
}

static void whole_numbers_are_exact_to_64_bits(void **state)
{
	assert_puts(put_u64(out, UINT64_MAX), "18446744073709551615");
	assert_puts(put_real(out, UINT64_MAX), "18446744073709551615");
	assert_puts(put_fixed(out, UINT64_MAX - 2, 6), "18446744073709551613.000000");
	assert_puts(put_seconds(out, UINT64_MAX), "18446744073.709551615");
}

static void real_numbers_keep_15_digits(void **state)
{
	unsigned short seed[3] = { 4, 5, 6 };

	assert_puts(put_real(out, 88390539 * 1e-6), "88.390539");
	assert_puts(put_real(out, -0.1), "-0.1");
	assert_puts(put_real(out, 1 - 1e-16), "1");
	for (int i = 0; i < 20000; i++) {
		double value = pow(10, 40 * erand48(seed) - 15);
		scoped_mem char *text = TEXT_OF(put_real(out, value));

		assert_true(fabs(strtod(text, NULL) / value - 1) < 1e-14);
	}
}

static void times_are_utc(void **state)
{
	assert_puts(put_utc(out, 1767605400012999999), "2026-01-05T09:30:00.012Z");
}

static void digits_are_grouped_as_the_locale_says(void **state)
{
	struct digit_grouping english = { true, true, ",", "\3" },
			      indian = { true, true, ",", "\3\2" };
	struct digit_grouping german = { true, true, ".", "\3" }, off = { false, true, ",", "\3" };
	struct digit_grouping french = { true, true, "\u202f", "\3\3" },
			      none = { true, true, "", "" };

	assert_puts(put_grouped(out, &english, 999, 0), "999");
	assert_puts(put_grouped(out, &english, -123456.789, 2), "-123,456.79");
	assert_puts(put_grouped(out, &indian, 123456789, 0), "12,34,56,789");
	assert_puts(put_grouped(out, &german, 1234567, 0), "1.234.567");
	assert_puts(put_grouped(out, &german, 1234.5, 2), "1234.50");
	assert_puts((put_grouped(out, &french, 1234, 0), align_right(out, 0, 6)), " 1\u202f234");
	assert_puts(put_grouped(out, &off, 1234567, 0), "1234567");
	assert_puts(put_grouped(out, &none, 1234567, 0), "1234567");
}

#define HOSTILE "a\"b,c\nd\033[2J\\e\xff\u00e9\u2028"

static void hostile_names_stay_text(void **state)
{
	assert_puts(put_printable(out, HOSTILE),
		    "a\"b,c\\x0ad\\x1b[2J\\e\\xff\u00e9\\xe2\\x80\\xa8");
	assert_puts(put_unquoted_field(out, HOSTILE, ","),
		    "a\\x22b\\x2cc\\x0ad\\x1b[2J\\e\\xff\u00e9\\xe2\\x80\\xa8");
	assert_puts(put_csv_field(out, HOSTILE),
		    "\"a\"\"b,c\nd\\x1b[2J\\e\\xff\u00e9\\xe2\\x80\\xa8\"");
	assert_puts(put_json_string(out, HOSTILE),
		    "\"a\\\"b,c\\nd\\u001b[2J\\\\e\\\\xff\u00e9\\u2028\"");
	assert_puts(put_label_value(out, "a\"\n\\\033"), "\"a\\\"\\n\\\\\\\\x1b\"");
}

static void no_part_of_a_long_separator_is_left_in_a_field(void **state)
{
	assert_puts(put_unquoted_field(out, "a:", "::"), "a\\x3a");
	assert_puts(put_unquoted_field(out, "\u00a7\u00a8", "\u00a7"), "\\xc2\\xa7\u00a8");
}

static void formulas_are_defused(void **state)
{
	assert_puts(put_csv_field(out, "=SUM(A1,A2)"), "\"'=SUM(A1,A2)\"");
	assert_puts(put_csv_field(out, " @x"), "' @x");
	assert_puts(put_csv_field(out, "\t=1"), "\\x09=1");
	assert_puts(put_unquoted_field(out, "-1+1", ","), "'-1+1");
	assert_puts(put_csv_field(out, "a=b"), "a=b");
}

static void systemds_names_are_left_alone(void **state)
{
	assert_puts(put_unquoted_field(out, "a\\x2db", ","), "a\\x2db");
	assert_puts(put_label_value(out, "a\\x2db"), "\"a\\\\x2db\"");
}

/* Every name of five pieces, from those that escapes are made of. */
static void different_names_are_different_labels(void **state)
{
	static const char *const pieces[] = { "\\", "x", "ff", "5c", "\xff", "n", "\n" };
	const size_t n = ARRAY_SIZE(pieces);
	scoped(lookup) struct lookup seen = {};

	for (size_t i = 1; i < n * n * n * n * n; i++) {
		scoped_mem char *label = NULL;
		char name[16], *end = name;

		for (size_t rest = i; rest; rest /= n)
			end = stpcpy(end, pieces[rest % n]);
		label = TEXT_OF(put_label_value(out, name));
		assert_int_equal(lookup_add(&seen, label, strlen(label), i), i);
	}
}

static void any_bytes_make_a_string_that_json_c_reads_back(void **state)
{
	struct json_tokener *parser = json_tokener_new();
	unsigned short seed[3] = { 7, 8, 9 };

	json_tokener_set_flags(parser, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
	for (int i = 0; i < 10000; i++) {
		bool ascii = i % 2;
		scoped_mem char *text = NULL;
		struct json_object *string;
		char name[8] = "";

		for (size_t j = 0; j + 1 < sizeof(name); j++)
			name[j] = 1 + nrand48(seed) % (ascii ? 127 : 255);
		text = TEXT_OF(put_json_string(out, name));
		string = json_tokener_parse_ex(parser, text, strlen(text) + 1);
		assert_non_null(string);
		if (ascii)
			assert_string_equal(json_object_get_string(string), name);
		json_object_put(string);
	}
	json_tokener_free(parser);
}

static void put_document(struct buffer *out)
{
	json_begin_document(out, "k");
	json_begin_array(out, "a");
	json_put_string(out, NULL, "{");
	json_put_real(out, NULL, NAN);
	json_begin_object(out, NULL);
	json_end_object(out);
	json_end_array(out);
	json_put_hex(out, "h", UINT64_MAX);
	json_end_document(out);
}

static void json_has_commas_between_values_only(void **state)
{
	assert_puts(
		put_document(out),
		"{\"schema\":1,\"kind\":\"k\",\"a\":[\"{\",null,{}],\"h\":\"0xffffffffffffffff\"}\n");
}

static void tables_align_by_what_a_terminal_shows(void **state)
{
	scoped(table) struct table table = {};

	table_titles(&table, "A|>NUM|Z");
	table_add(&table, ALIGN_LEFT, "\u00e9\u00e9\n");
	table_add(&table, ALIGN_RIGHT, "%d", 7)->colour = COLOUR_RED;
	table_end_row(&table);
	table_add(&table, ALIGN_SPAN, "a long remark");
	assert_puts(put_table(out, &table, "#"), "#A       NUM  Z\n"
						 "#\u00e9\u00e9\\x0a    7\n"
						 "#a long remark\n");
	assert_puts((out->colour = true, put(out, "7"), paint(out, 0, COLOUR_RED),
		     align_right(out, 0, 3)),
		    "  \033[31m7\033[m");
}

static void words_wrap_by_what_a_terminal_shows(void **state)
{
	assert_puts(put_wrapped(out, "ab  cd\nef", 2, 7), "ab cd\n  ef");
	assert_puts(put_wrapped(out, "µs µs µs", 2, 7), "µs µs\n  µs");
	assert_puts(put_wrapped(out, "日本 語", 2, 8), "日本\n  語");
	assert_puts(put_wrapped(out, "a \033", 2, 7), "a\n  \\x1b");
	assert_puts(put_wrapped(out, "unbreakable a", 2, 7), "unbreakable\n  a");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fixed_numbers_are_printfs),
		cmocka_unit_test(whole_numbers_are_exact_to_64_bits),
		cmocka_unit_test(real_numbers_keep_15_digits),
		cmocka_unit_test(times_are_utc),
		cmocka_unit_test(digits_are_grouped_as_the_locale_says),
		cmocka_unit_test(hostile_names_stay_text),
		cmocka_unit_test(no_part_of_a_long_separator_is_left_in_a_field),
		cmocka_unit_test(formulas_are_defused),
		cmocka_unit_test(systemds_names_are_left_alone),
		cmocka_unit_test(different_names_are_different_labels),
		cmocka_unit_test(any_bytes_make_a_string_that_json_c_reads_back),
		cmocka_unit_test(json_has_commas_between_values_only),
		cmocka_unit_test(tables_align_by_what_a_terminal_shows),
		cmocka_unit_test(words_wrap_by_what_a_terminal_shows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
