/* inputs: which files are recordings, and which ones a folder stands for. */
#pragma once

#include "common/base/error.h"
#include "report/workspace/settings.h"

enum contents {
	HOLDS_NO_RECORDING,
	HOLDS_PREC_DATA,
	HOLDS_FOREIGN_DATA, /* perf's, or callgrind's */
};

enum contents contents_of(const char *path);
/* Puts a folder's recordings in its place. Their paths are kept in `owner`. */
struct error *inputs_expand_folders(path_vector *paths, string_vector *owner);
