/* pack: writes a copy of a recording, with or without all that the views need from its binaries. */
#pragma once

#include "report/workspace/workspace.h"

struct pack_request {
	const char *path;
	bool with_code;
};

/* Loads the one input into `workspace`, which must be initialised, and writes the copy. */
struct error *pack_recording(struct workspace *workspace, struct pack_request request);
/* Whether the file is what --pack or --convert made, and so not the only record of a run. */
bool pack_is_copy(const char *path);
