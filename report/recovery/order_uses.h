/* order_uses: finds where one function depends on the order of a struct's members. */
#pragma once

#include "report/recovery/recovery.h"
#include "report/recovery/untyped_arguments.h"

/*
 * Appends a tie for each wide access, string instruction, call such as memset(), and cast.
 * Compilers also merge the accesses of neighbouring members, which can't be told from these.
 */
void order_uses_find(struct analysis *analysis, tie_vector *ties,
		     struct untyped_arguments *arguments);
/* Whether it starts a thread or a process, or updates one of the user's structs atomically. */
bool order_uses_show_sharing(struct analysis *analysis);
