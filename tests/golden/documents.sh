# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# The modes that count nothing.
for name in meteorlake rk3588 server vm; do
	machine "$name"
	formats 'text json' --topology
done
hstat --explain -e cycles,cs true

machine rig
formats 'text json' --explain -e '{cycles,instructions},task-clock' true
formats 'text json' --list 'cas_count*' 'task-clock' 'ipc'
hstat --explain true
hstat --explain -a --bpf-counters --for-each-cgroup web -e cycles,duration_time
hstat --explain -a -e cs,imc/cas_count_read/ -G web,
hstat --explain -a --per-thread -e cs
hstat --explain -p 7 --off-cpu -e cs
hstat --explain -b 31 -e cycles
hstat -j --explain -e cs true
hstat -x, --topology
hstat --format=csv --list
hstat --format=xml true
