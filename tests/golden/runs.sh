# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# Whole runs, intervals and repeats, in every format.
machine rig
formats 'text x j' true
formats 'text x j json csv prometheus' -e task-clock,cycles,instructions true
formats 'text x j csv' --hybrid-merge -e cycles,instructions,cpu_core/branches/ true
formats 'text x json' -a -e power/energy-pkg/,imc/cas_count_read/,duration_time true
formats 'text x csv' -a --hybrid-merge -e imc/cas_count_read/,cycles true
formats 'text csv' -e imc/cas_count_read/ true
formats 'text x prometheus' -e 'cs,cs,cpu_core/cycles,name=mine/' true
hstat -n true
hstat -e cs false
hstat -C 1-2 -e cycles true
hstat -p 7,8 -t 9 -e cs true
hstat --cputype atom -e task-clock,cycles true
hstat -v -e cycles true
hstat -x';' -o out.csv -e cs true
show out.csv
hstat --format=csv -o table.csv -e cs true
hstat --format=csv -o table.csv --append -e faults true
show table.csv

script '' 'speed 100' 'speed 110' 'speed 95'
formats 'text x j json csv' -p SELF -I 10 --interval-count 2 --summary -e cycles
formats 'x prometheus' -a -I 10 --interval-count 2 -e cs
formats 'text x j' -a -I 10 --interval-count 2 --metric-only -e cycles,instructions
formats 'text x j json csv' -r 3 -e cycles,cs true
hstat -r 3 --table -e task-clock true
hstat -r 2 -e cs false

machine zen4
formats 'text x json' -e task-clock,cycles,instructions,branches,branch-misses true
hstat -x, --hybrid-merge -e cycles,instructions true

machine rk3588
formats 'text x' -e cycles,instructions true

machine rig sys/bus/event_source/devices/power/events/energy-pkg.snapshot:1
formats 'text prometheus' -a -e power/energy-pkg/ true
