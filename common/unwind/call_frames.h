/* call_frames: how to find the caller's frame from any address, by .eh_frame or .debug_frame. */
#pragma once

#include "common/binary/binary.h"
#include "common/unwind/frame_rule.h"

struct frame_rule call_frames_rule(struct binary *binary, uint64_t address);
