/* owners: names the member that a pointer was loaded from, as its programmer thinks of it. */
#pragma once

#include "report/recovery/recovery.h"

/* The `via` of what `pointer` leads to, or NULL. `reading` is where that pointer lies. */
const char *owners_name(const struct recovery_context *context, const struct reading *reading,
			const struct loaded_pointer *pointer);
/* Whether the type, or the `via`, is of the inside of a standard library's container. */
bool owners_is_private(const char *name);
/*
 * Adds whose container it is, as in "struct dict.table of struct db.keys". A private `via` is
 * replaced. `container` is a place in the struct that declares `via`.
 */
const char *owners_extend(const struct recovery_context *context, const char *via,
			  const struct reading *container);
/* As in "jump table of parse". `function` may be NULL. */
const char *owners_name_table(const struct recovery_context *context, const char *kind,
			      const struct symbol *function);
