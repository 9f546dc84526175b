/* control: --control, by which another program turns sampling on and off. The protocol is perf's.
 */
#pragma once

#include "common/base/buffer.h"
#include "common/base/error.h"

enum control_order {
	CONTROL_ENABLE,
	CONTROL_DISABLE,
	CONTROL_STOP,
	CONTROL_PING,
};

/* A zeroed one is closed, and gets no orders. */
struct control {
	bool is_open;
	int orders, acks; /* `acks` may be -1 */
	byte_buffer unread;
};

/* `how` is "fifo:ORDERS[,ACKS]" or "fd:ORDERS[,ACKS]". Call before opening any other file. */
struct error *control_open(struct control *control, const char *how);
/* Reads once, so call it when there is something to read. False at the end of the input. */
bool control_read(struct control *control);
/* Takes the next whole line, or NULL. The caller frees it. */
char *control_next_line(struct control *control);
/* `only_event` is NULL if there are several. A wrong order counts as a ping. */
struct error *control_parse(const char *line, const char *only_event, enum control_order *ret);
void control_acknowledge(const struct control *control);
void control_close(struct control *control);
