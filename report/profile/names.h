/*
 * names: what a name that the user typed stands for. Every option matches names through these, so
 * that one spelling means the same in a filter, a view and a gate. Only * and ? are wildcards.
 */
#pragma once

#include "common/base/vector.h"

/* Appends the names of a list with commas, without any quotes around them. */
void names_parse(const char *list, string_vector *names);
bool name_has_wildcards(const char *pattern);
bool name_matches(const char *pattern, const char *name);

/* The length of "parse" in "parse.isra.0.cold": compilers add such suffixes to clones and parts. */
size_t function_stem_length(const char *name);
/* `pattern` may leave out namespaces and classes, template arguments, and a clone's suffix. */
bool function_name_matches(const char *pattern, const char *name);
/* `pattern` may leave out leading folders, or supply those that a relative `path` lacks. */
bool path_matches(const char *pattern, const char *path);
/* The same, and "libz.so" stands for libz.so.1.2.13 too. */
bool binary_path_matches(const char *pattern, const char *path);
/* `pattern` may be the whole of a name that the kernel cut short. */
bool comm_matches(const char *pattern, const char *comm);
