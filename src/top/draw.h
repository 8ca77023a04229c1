/* SPDX-License-Identifier: BSD-2-Clause */
/* draw.h: lays a frame out on a screen of any size. */
#pragma once

#include "top/keys.h"

/* It cuts the frame's lines to those that fit. */
void draw_frame(struct frame *frame, const struct controls *controls);
