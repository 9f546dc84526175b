/* call_sites: checks a return address against the function that is said to return to it. */
#pragma once

#include "common/resolver/module.h"

enum call_match {
	CALL_MATCHES,
	CALL_MAY_MATCH, /* it is indirect, or its code can't be read */
	CALL_DIFFERS,	/* there is no call, or it is to another function */
};

/* A copy, since a JIT compiler's module may forget its functions at any lookup. */
struct called_function {
	const struct module *module;
	uint64_t start;	  /* as the key of struct module_function */
	const char *name; /* NULL unless it is a known function of a file */
};

static inline struct called_function called_function_of(const struct module *module,
							const struct module_function *function)
{
	return (struct called_function){ module, function->key,
					 function->end && !module->jit ? function->name : NULL };
}

/* Whether `point` is the last byte of a call. True if its code can't be read. */
bool call_site_ends_at(struct module *module, struct code_point *point);
/* Where the call that returns there goes; 0 unless it is direct. */
uint64_t call_site_target(const struct module *module, uint64_t return_address);
/* Tail calls are not followed. */
enum call_match call_site_match(struct module *caller, struct code_point *point,
				const struct called_function *callee);
