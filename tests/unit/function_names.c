// SPDX-License-Identifier: BSD-2-Clause
#include "count/code/names.h"

#include <setjmp.h>

#include <cmocka.h>

#ifdef HAVE_BPF

static void symbols_are_shown_as_people_write_them(void **state)
{
	static const char *const cases[][3] = {
		/* the symbol, its full name, its bare name */
		{ "solve", "solve", "solve" },
		{ "solve.constprop.0.isra.0", "solve", "solve" },
		{ "solve.avx2", "solve.avx2", "solve.avx2" },
		{ "memcpy@@GLIBC_2.14", "memcpy", "memcpy" },
		{ "_ZNK3geo4Mesh4sizeEib.part.0", "geo::Mesh::size(int, bool) const",
		  "geo::Mesh::size" },
		{ "_ZN3geo5twiceIiEET_S1_", "geo::twice<int>(int)", "geo::twice" },
		{ "_ZN3BoxIS_IiEE4nameB5cxx11Ev", "Box<Box<int> >::name[abi:cxx11]()",
		  "Box::name" },
		{ "_ZN3BoxIiElsEi", "Box<int>::operator<<(int)", "Box::operator<<" },
		{ "_ZN3BoxixEi", "Box::operator[](int)", "Box::operator[]" },
		{ "_ZN4demo5solve17h0123456789abcdefE.llvm.42", "demo::solve", "demo::solve" },
		{ "_ZN40_$LT$demo..cold$u20$as$u20$demo..Run$GT$3run17h0123456789abcdefE",
		  "<demo::cold as demo::Run>::run", "<demo::cold as demo::Run>::run" },
		{ "_RNvCs1234_4demo5solve", "demo::solve", "demo::solve" },
		{ "_Z", "_Z", "_Z" },
		{ "", "", "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		scoped_mem char *full = function_name(cases[i][0], NAME_FULL);
		scoped_mem char *bare = function_name(cases[i][0], NAME_BARE);

		assert_string_equal(full, cases[i][1]);
		assert_string_equal(bare, cases[i][2]);
		assert_true(function_matches(full, cases[i][0]));
		assert_true(function_matches(bare, cases[i][0]));
		assert_true(function_matches(cases[i][0], cases[i][0]));
		assert_false(symbol_is_cold_part(cases[i][0]));
	}
	assert_true(symbol_is_cold_part("solve.cold"));
	assert_true(symbol_is_cold_part("solve.part.0.cold.1"));
}

static void a_glob_sees_parameters_only_if_it_has_some(void **state)
{
	static const char takes_matrix[] = "_Z5solveP6Matrix";

	assert_true(function_matches("so?v*", takes_matrix));
	assert_true(function_matches("*(Matrix*)", takes_matrix));
	assert_false(function_matches("*Matrix*", takes_matrix));
	assert_false(function_matches("solve(int)", takes_matrix));
}

static void a_list_is_split_outside_brackets(void **state)
{
	static const char *const want[][2] = {
		{ NULL, "a::b(int, bool)" },   { "libm", "pow*" },    { NULL, "Box::operator<" },
		{ "./x.so", "Map<A, B>::at" }, { NULL, "operator," }, { NULL, "f[[:digit:]]" },
	};
	scoped(patterns) struct patterns patterns = {};

	assert_null(patterns_parse(
		"a::b(int, bool), libm:pow*,Box::operator<,./x.so:Map<A, B>::at,operator,,f[[:digit:]]",
		&patterns));
	assert_int_equal(patterns.n, ARRAY_SIZE(want));
	for (size_t i = 0; i < patterns.n; i++) {
		assert_true(str_equal(patterns.at[i].file, want[i][0]));
		assert_string_equal(patterns.at[i].glob, want[i][1]);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(symbols_are_shown_as_people_write_them),
		cmocka_unit_test(a_glob_sees_parameters_only_if_it_has_some),
		cmocka_unit_test(a_list_is_split_outside_brackets),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

int main(void)
{
	return 0;
}

#endif
