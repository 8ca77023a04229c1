// SPDX-License-Identifier: BSD-2-Clause
/*
 * QEMU gives all CPUs of a machine one MIDR. But a kernel at EL1 reads VPIDR_EL2 in its place, so
 * this runs below the kernel and makes CPUs 0-1 Cortex-A53. It needs no memory, and lies in flash.
 * It traps the kernel's calls to the firmware, so that the other CPUs start here too.
 */
.globl _start
_start:
	mov x0, 0x40000000	/* QEMU's boot code, at the start of RAM */
enter_el1:
	msr elr_el2, x0
	mrs x1, midr_el1
	ldr x2, =0x410fd034
	mrs x0, mpidr_el1
	msr vmpidr_el2, x0
	tst x0, 2
	csel x1, x2, x1, eq
	msr vpidr_el2, x1
	adr x0, vectors
	msr vbar_el2, x0
	ldr x0, =(1 << 31 | 1 << 19)	/* EL1 has 64 bits, and its SMC traps. */
	msr hcr_el2, x0
	mov x0, 3	/* It may use the timers, and the GIC's registers. */
	msr cnthctl_el2, x0
	mov x0, 15
	msr icc_sre_el2, x0
	mov x0, 0x3c5	/* EL1, with interrupts masked */
	msr spsr_el2, x0
	mov x0, 0
	eret

.balign 0x800
vectors:
.skip 0x400	/* The entry for a trap from EL1 follows. */
	msr tpidr_el2, x4
	ldr x4, =0xc4000003	/* PSCI's CPU_ON */
	cmp x0, x4
	b.ne 1f
	mov x3, x2	/* The new CPU gets x3 in its x0. */
	adr x2, enter_el1
1:	smc 0
	mrs x4, elr_el2
	add x4, x4, 4
	msr elr_el2, x4
	mrs x4, tpidr_el2
	eret
