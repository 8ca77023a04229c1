// SPDX-License-Identifier: BSD-2-Clause
/*
 * Report hstat's counts as Google Benchmark's user counters, for each iteration and core type.
 *
 *   c++ -O2 benchmark.cc $(pkg-config --cflags --libs hstat benchmark) -o benchmark
 *   [EVENTS=cycles,instructions] ./benchmark
 */
#include <benchmark/benchmark.h>
#include <hstat.h>

#include <cstdlib>
#include <numeric>
#include <string>
#include <vector>

namespace
{

/* It counts from its construction to its destruction, so make it just before the timed loop. */
class Counted
{
      public:
	explicit Counted(benchmark::State &state) : state_(state)
	{
		const char *events = std::getenv("EVENTS");

		if (succeeded(
			    hstat_open(events ? events : "cycles,instructions", nullptr, &hstat_)))
			hstat_start(hstat_);
	}

	Counted(const Counted &) = delete;
	Counted &operator=(const Counted &) = delete;

	~Counted()
	{
		if (!hstat_)
			return;
		hstat_stop(hstat_);
		if (succeeded(hstat_read(hstat_)))
			for (size_t i = 0; const hstat_value *value = hstat_value_at(hstat_, i);
			     i++)
				report(*value);
		hstat_close(hstat_);
	}

      private:
	bool succeeded(hstat_error *error)
	{
		const bool ok = !error;

		if (!ok)
			state_.SkipWithError(
				(std::string(error->cause) + "; " + error->hint).c_str());
		hstat_error_free(error);
		return ok;
	}

	/* A value that is not exact says so in its name, so that it is never taken for one that is.
	 */
	void report(const hstat_value &value)
	{
		static const char *const marks[] = { "", "(estimated)", "(incomplete)" };
		const std::string place = value.core_type ? std::string("@") + value.core_type : "";

		if (value.status != HSTAT_DID_NOT_RUN)
			state_.counters[value.name + place + marks[value.quality]] = {
				value.value, value.is_metric ? benchmark::Counter::kAvgThreads :
							       benchmark::Counter::kAvgIterations
			};
	}

	benchmark::State &state_;
	hstat *hstat_ = nullptr;
};

void Sum(benchmark::State &state)
{
	const std::vector<int> numbers(state.range(0), 1);
	const Counted counted(state);

	for ([[maybe_unused]] auto iteration : state)
		benchmark::DoNotOptimize(std::accumulate(numbers.begin(), numbers.end(), 0));
}

} // namespace

BENCHMARK(Sum)->Arg(1000);
BENCHMARK_MAIN();
