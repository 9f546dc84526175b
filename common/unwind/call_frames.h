/* call_frames: how to find the caller's frame from any address, by .eh_frame or .debug_frame. */
#pragma once

#include "common/unwind/frame_rule.h"

/* A zeroed one is ready for use. */
struct call_frames {
	struct frame_table eh_frame;
	struct frame_table debug_frame;
	bool eh_frame_sought;
	bool debug_frame_sought;
};

struct binary;

struct frame_rule call_frames_rule(struct binary *binary, uint64_t address);
void call_frames_free(struct call_frames *frames);
