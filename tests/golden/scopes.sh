# SPDX-License-Identifier: BSD-2-Clause
# shellcheck shell=bash
# Each level of aggregation, and each kind of subject.
machine server
for level in --per-{socket,die,node,cluster,cache,core} -A; do
	formats 'text x j json csv' -C 0,4,8 "$level" -e cs true
done
formats 'prometheus' -C 0,4 --per-socket -e cs true
formats 'text x j' -C 0,4,8 -A -e cpu/event=0x3c,percore/,cs true
formats 'text x j' -a --per-socket --metric-only -e cycles,instructions true
formats 'text x' -a --per-socket -e imc/cas_count_read/,duration_time true

machine rig
formats 'text x j' -C 1-2 -A -e cycles,instructions true
formats 'text x csv' -C 1-2 -A --hybrid-merge -e cycles,imc/cas_count_read/ true
formats 'text x j' -C 1-2 -A --metric-only -e cycles,instructions true
formats 'text x' -C 1-2 --per-core --hybrid-merge -e cycles,instructions true
formats 'text x' -C 1-2 --per-core -I 10 --interval-count 1 -e cycles

script 'thread main id=70; thread a,"b id=71; thread idle id=72; count *@idle enabled=0'
formats 'text x j json csv prometheus' -p 70 --per-thread -e cs true
formats 'text x' -p 70 --per-thread -e cycles,duration_time true
formats 'text x csv' -a --per-thread --hybrid-merge -e cycles true
formats 'text' -p SELF --per-thread -I 10 --interval-count 1 -e cs

script 'cgroup web; cgroup db/main'
formats 'text x j json csv prometheus' -a --for-each-cgroup web,db/main -e cs true
formats 'text x prometheus' -a -e cs,cs,faults -G web,db/main, true
formats 'text x' -a --bpf-counters --for-each-cgroup web,db/main -e cycles,duration_time true
formats 'text x j' -a --for-each-cgroup web,db/main --metric-only -e cycles,instructions true
formats 'x' -C 1-2 --per-core --for-each-cgroup web,db/main -e cs,faults true
formats 'x' -C 1-2 -A --for-each-cgroup web,db/main -e cs,faults true

script 'prog on_open id=31; count * runs=50'
formats 'text x j json csv prometheus' -b 31 -e cycles true
script 'prog on_open id=31; prog on_close id=32; count * runs=50; count *@3@on_close running=50'
formats 'text x j' -b 31,32 -e cycles,cs true
formats 'text x' -b 31,32 --hybrid-merge -e cycles true
formats 'text x' -b 31,32 --metric-only -e cycles,instructions true
formats 'text' -b 31,32 -I 10 --interval-count 1 -e cs

script 'count *off-cpu* rate=5000000; wait db id=70 cpu=2 ns=30000000; wait web id=71 kind=3 ns=45000000; lost-waits 2'
formats 'text x json csv' -e off-cpu --off-cpu-thresh 10 true
hstat --off-cpu true
