# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# Core types that share a PMU, and the table.
machine types/ryzen-hx370
formats 'text table x j csv json prometheus' --per-core-type -e cycles,instructions,cs,duration_time true
hstat -a -e cycles,instructions true
hstat --per-core-type -C zen5c,0 -I 1000 --interval-count 1 -e cycles
hstat --explain --pin little --cputype zen5c -e cycles true
hstat --pin p true
hstat --per-core-type -A -a true

machine meteorlake
hstat --format=table true
hstat --format=table -a --td-level 2 true
script 'count *@2[01]@* enabled=0; count cpu_core/branches/@* running=0; count cpu_atom/cycles/@* running=50'
hstat --format=table -e cycles,branches,power/energy-pkg/ true
script 'cgroup web; cgroup db'
hstat --format=table -r 2 -a --for-each-cgroup web,db -e cycles true
hstat --core-types 'a=11-12' true

machine server
script ''
hstat --format=table -e cycles true
hstat --format=table --per-socket -a -e cycles,power/energy-pkg/ true
