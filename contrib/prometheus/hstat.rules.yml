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

      # Counts by namespace and pod, with kube-state-metrics. Only a pod's own cgroup is taken, since
      # it includes those of its containers.
      - record: namespace_pod_pmu:hstat_events:rate5m
        expr: >
          sum by (namespace, pod, event, pmu) (
            rate(hstat_events_total[5m])
            * on (job, instance, cgroup) group_left (uid) label_replace(
              hstat_cgroup_info{cgroup=~".*[-/]pod[^/]*", container_id="", pod_uid!=""},
              "uid", "$1", "pod_uid", "(.*)")
            * on (uid) group_left (namespace, pod) group by (uid, namespace, pod) (kube_pod_info))

      # Counts by a container's name and image, with cAdvisor, whose id is the cgroup's path.
      - record: name_image_pmu:hstat_events:rate5m
        expr: >
          sum by (name, image, event, pmu) (
            label_replace(rate(hstat_events_total[5m]), "id", "/$1", "cgroup", "(.+)")
            * on (id) group_left (name, image)
            group by (id, name, image) (container_last_seen{name!=""}))
