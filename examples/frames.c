// SPDX-License-Identifier: BSD-2-Clause
/*
 * The program of docs/tutorial.md. It draws and blurs a few frames, and has a fault that -DFIXED
 * mends.
 *
 *   cc -O2 -g frames.c -o frames
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define FRAMES 10
#define FRAME_BYTES ((size_t)256 * 1024)

/* A function that is inlined has no calls to count. */
#define noinline __attribute__((noinline))

static unsigned long *frame_new(void)
{
	void *frame =
		mmap(NULL, FRAME_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (frame == MAP_FAILED) {
		perror("frames: mmap");
		exit(EXIT_FAILURE);
	}
	return frame;
}

static noinline void draw(unsigned long *frame, unsigned long seed)
{
	for (size_t i = 0; i < FRAME_BYTES / sizeof(*frame); i++)
		frame[i] = seed * i;
}

static noinline void blur(unsigned long *frame)
{
	static unsigned long *copy;

	if (!copy)
		copy = frame_new();
	for (size_t i = 1; i < FRAME_BYTES / sizeof(*frame); i++) {
		copy[i] = frame[i];
		frame[i] = (copy[i - 1] + copy[i]) / 2;
	}
#ifndef FIXED
	munmap(copy, FRAME_BYTES);
	copy = NULL;
#endif
}

int main(void)
{
	unsigned long *frame = frame_new();

	for (unsigned long i = 0; i < FRAMES; i++) {
		draw(frame, i);
		blur(frame);
	}
	return EXIT_SUCCESS;
}
