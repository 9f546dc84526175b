/* pack_builder: asks a code index all that any view of a profile could, and writes the answers. */
#pragma once

#include "format/prec/writer.h"
#include "report/binaries/code.h"

/* The profile must have every detail that bears on code, and not yet have its late names. */
struct error *pack_write_code(struct profile *profile, struct code_index *code,
			      struct writer *writer);
