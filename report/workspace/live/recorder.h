/* recorder: the prec that prep --top starts. A zeroed one is none. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/error.h"

struct recorder {
	pid_t pid;
	int messages; /* its standard error, if that is held back; else -1 */
	byte_buffer last_messages;
};

/* `stream` gets the descriptor that the recording comes from. `hold_messages` is for a browser. */
struct error *recorder_start(struct recorder *recorder, char *const *options, bool hold_messages,
			     int *stream);
/* Keeps the newest of what it has said, without waiting. */
void recorder_read_messages(struct recorder *recorder);
void recorder_ask_to_stop(struct recorder *recorder);
/* Waits for it, and passes on the messages that were held back. */
void recorder_finish(struct recorder *recorder);
