# SPDX-License-Identifier: BSD-2-Clause
# Recording rules for hstat-exporter. A ratio never mixes core types, and has no zero divisor.
# The whole machine is the root cgroup, "/", or has no cgroup label.
groups:
  - name: hstat
    rules:
      - record: instance_pmu:hstat_events:rate5m
        expr: sum by (job, instance, event, pmu) (rate(hstat_events_total{cgroup=~"/|"}[5m]))

      - record: instance_pmu:hstat_event_enabled_seconds:rate5m
        expr: >
          sum by (job, instance, event, pmu)
          (rate(hstat_event_enabled_seconds_total{cgroup=~"/|"}[5m]))

      - record: instance_pmu:hstat_instructions_per_cycle:ratio_rate5m
        expr: >
          instance_pmu:hstat_events:rate5m{event="instructions"}
          / ignoring (event) (instance_pmu:hstat_events:rate5m{event="cycles"} > 0)

      - record: instance_pmu:hstat_frequency_hertz:ratio_rate5m
        expr: >
          instance_pmu:hstat_events:rate5m{event="cycles"}
          / ignoring (event) (instance_pmu:hstat_event_enabled_seconds:rate5m{event="cycles"} > 0)

      - record: instance_pmu:hstat_branch_misses:ratio_rate5m
        expr: >
          instance_pmu:hstat_events:rate5m{event="branch-misses"}
          / ignoring (event) (instance_pmu:hstat_events:rate5m{event="branches"} > 0)

      - record: instance_pmu:hstat_cache_misses:ratio_rate5m
        expr: >
          instance_pmu:hstat_events:rate5m{event="cache-misses"}
          / ignoring (event) (instance_pmu:hstat_events:rate5m{event="cache-references"} > 0)

      - record: instance_pmu:hstat_coverage:ratio_rate5m
        expr: >
          sum by (job, instance, event, pmu)
          (rate(hstat_event_running_seconds_total{cgroup=~"/|"}[5m]))
          / (instance_pmu:hstat_event_enabled_seconds:rate5m > 0)

      # cpu-clock is in milliseconds.
      - record: instance_cgroup:hstat_cpus_used:rate5m
        expr: >
          sum by (job, instance, cgroup)
          (rate(hstat_events_total{event="cpu-clock", cgroup!~"/|"}[5m])) / 1000

      # An idle cgroup did not run, and its 0 is true.
      - record: instance_pmu:hstat_not_counted:count
        expr: >
          count by (job, instance, event, pmu, status, reason)
          (hstat_event_status{status!="counted", reason!="did-not-run"})

      # These have a value that is known to be short or wrong. hstat_notices has the cause.
      - record: instance_pmu:hstat_incomplete:count
        expr: >
          count by (job, instance, event, pmu)
          (hstat_event_quality{quality="incomplete"} and ignoring (quality) hstat_events_total)
