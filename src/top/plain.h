/* SPDX-License-Identifier: BSD-2-Clause */
/* plain.h: a frame for a file or a pipe. */
#pragma once

#include "top/frame.h"

void put_frame_text(struct buffer *out, const struct frame *frame);
/* One object on one line. schema/hstat-top.schema.json describes it. */
void put_frame_json(struct buffer *out, const struct frame *frame);
