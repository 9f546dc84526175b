/* annotation_printers: one annotated function in each format. */
#pragma once

#include "report/views/annotation/annotation.h"
#include "report/views/view.h"

/* A line's subject is an annotated_instruction. */
void annotation_to_text(const struct annotation *annotation, struct workspace *workspace,
			struct document *document);
/* The object takes the annotation. */
void annotation_to_json(struct annotation *annotation, struct workspace *workspace,
			json_object *object);
