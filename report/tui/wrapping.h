/* wrapping: a document's lines as rows of the terminal, with long sentences broken at spaces. */
#pragma once

#include "report/output/document.h"

struct wrapped_row {
	const char *text;
	uint32_t line; /* of the document */
};

/* A zeroed one is empty. */
struct wrapping {
	struct arena strings;
	VECTOR(struct wrapped_row) rows;
};

/* A line that is mostly figures stays whole. */
void wrapping_build(struct wrapping *wrapping, const struct document *document, size_t columns);
void wrapping_free(struct wrapping *wrapping);
