/* notes: tells the user where a recording will differ from what they asked for. */
#pragma once

#include "record/counters/attributes.h"

/* Adds a line, unless `notes` has it already. */
PRINTF_LIKE(2) void notes_add(string_vector *notes, const char *format, ...);
/* Adds a line for each way in which `stream` falls short of `planned`. */
void notes_compare(string_vector *notes, const struct attribute_inputs *inputs,
		   const struct planned_stream *planned, const struct stream *stream);
