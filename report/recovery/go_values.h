/*
 * go_values: what Go's runtime shows of types. Its routines take and give untyped pointers, but the
 * code names a descriptor of the type, whose address the debug info knows.
 */
#pragma once

#include "report/recovery/facts.h"
#include "report/recovery/values.h"

bool go_is_analysed(const struct analysis *analysis);
/* The BIT() of each register that the call may change. */
uint64_t go_changed_registers(const struct analysis *analysis, const struct instruction *call);
/* Adds what one of a call's result registers points to. */
void go_add_result(struct analysis *analysis, const struct root *result, struct fact_set *facts);
/* Seeds the values that are loaded from a map's iterator, and from an interface that was tested. */
void go_seed(struct analysis *analysis);

/* RULE_NIL_CHECK */
bool go_is_nil_check(const struct analysis *analysis, uint32_t index);
/* The next access to the object, if that would have waited for the same line; else NO_ID. */
uint32_t go_access_after_nil_check(const struct analysis *analysis, uint32_t index);
