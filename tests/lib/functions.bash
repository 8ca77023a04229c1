# SPDX-License-Identifier: BSD-2-Clause
# For the tests of --function: `load ../lib/functions`, after common or guest.
# shellcheck shell=bash disable=SC2034

# build_programs FOLDER COMPILER...: optimized, whatever hstat itself was built with.
build_programs() {
	local out=$1 source=$TOP/tests/functions cc=("${@:2}" -O2 -g -D_GNU_SOURCE)
	# shellcheck disable=SC2016 # the dynamic linker expands this
	local link=(-L"$1" -lwork '-Wl,-rpath,$ORIGIN')
	mkdir -p "$out"
	"${cc[@]}" -shared -fPIC -o "$out/libwork.so" "$source/libwork.c"
	"${cc[@]}" -fPIE -pie -pthread -o "$out/calls" "$source/calls.c" "${link[@]}" -lm
	llvm-objcopy --only-keep-debug "$out/calls" "$out/calls.debug"
	llvm-objcopy --strip-all "$out/calls" "$out/stripped"
	llvm-objcopy --add-gnu-debuglink="$out/calls.debug" "$out/stripped" "$out/linked"
	"${cc[@]}" -fno-pic -no-pie -I"$source" -o "$out/throws" -x c++ - -x none "${link[@]}" \
		-l:libstdc++.so.6 -shared-libgcc <<-'END'
			extern "C" {
			#include "work.h"
			}
			namespace geo {
			struct Guard { ~Guard() { work(1); } };
			KEPT void fail(int n) { if (n) throw n; }
			KEPT void solve(int n) { Guard guard; work(10); fail(n); }
			KEPT void solve(double, bool) { try { fail(1); } catch (int) { work(20); } }
			template <class T> KEPT T twice(T n) { work(n); return 2 * n; }
			}
			int main()
			{
				int caught = 0;
				move_to(0);
				geo::solve(0.5, true);
				for (int i = 0; i < 4; i++)
					try { geo::solve(i % 2); } catch (int) { caught++; work(100); }
				return caught + geo::twice(20);
			}
		END
}

# calls EVENT: a line for each function in $output, with "CALLS/COUNT" for each core type in the
# order of the CPUs. It needs --per-core-type, or else an event that each core PMU has.
calls() {
	json '[.counters[] | select(.event == "'"$1"'")] | group_by(.function)[]
		| [.[0].function,
			(sort_by(.core_type // .pmu | test("^(E|A72|cpu_atom)$"))[] | "\(.runs)/\(.value)"),
			(map(.quality) | unique[] | select(. != "exact"))]
		| join(" ")'
}

EXACT_SCENES='plain nested tails odd away threads libraries'
EXACT_FUNCTIONS='f_*,shared_dispatch,libm:cos'

# What those scenes do within those functions.
assert_exact_scenes() {
	assert_equal "$(calls "$1")" 'cos 3/0 0/0
f_backtrace 0/0 0/0
f_busy 0/0 0/0
f_callback 2/28 0/0
f_empty 3/0 0/0
f_forking 1/11 0/0
f_inner 4/12 0/0
f_loop 3/0 0/0
f_moving 1/8 0/9
f_outer 1/46 0/0
f_ping 2/20 0/0
f_plain 3/30 2/20
f_pong 2/18 0/0
f_recursive 1/100 0/0
f_tail 2/16 0/0
f_tail_by_pointer 2/12 0/0
f_tail_to_library 2/10 0/0
f_threaded 40/80 40/80
shared_dispatch 3/15 0/0'
}

# For `throws`, counted with --function 'geo::solve,geo::twice'.
assert_exceptions() {
	assert_equal "$(calls "$1")" 'geo::solve(double, bool) 1/20 0/0
geo::solve(int) 4/44 0/0 incomplete
geo::twice<int>(int) 1/20 0/0'
	assert_json '[.notices[] | select(.code == "call-unwound") | [.subjects, .message[:7]]]
		== [[["geo::solve(int)"], "2 calls"]]'
}
