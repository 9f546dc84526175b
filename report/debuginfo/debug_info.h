/*
 * debug_info: what a binary's DWARF or BTF says about its variables, functions and source lines,
 * in terms that owe nothing to either. BTF has no local variables and no lines. Reads lazily, and
 * owns all that it returns. Broken input gives "not known", never an error. Threads take turns.
 */
#pragma once

#include "report/debuginfo/source/debug_source.h"
#include "report/debuginfo/source/debuginfod.h"

/*
 * From the DWARF of the binary or its debug file, or else from their .BTF section. NULL if there is
 * neither. `origin` is for struct type. `problems` may be NULL, and gets the reasons why some or
 * all of the DWARF can't be used. Each continues "the debug info of BINARY ".
 */
struct debug_info *debug_info_open(struct binary *binary, uint32_t origin, enum debug_use use,
				   struct debuginfod *servers, string_vector *problems);
/*
 * From a raw BTF file, such as /sys/kernel/btf/vmlinux. `base_path` is NULL, or the BTF that a
 * module's builds on. NULL if unreadable. The binary needs symbols and code, but no ELF file.
 * BTF knows things only by name. So a binary that has only some of its symbols must have, with
 * each, all that share its name up to the first dot: or one gets the type of another.
 */
struct debug_info *debug_info_open_btf(struct binary *binary, uint32_t origin, const char *path,
				       const char *base_path);
void debug_info_destroy(struct debug_info *info);

/* For data that it doesn't describe: such as int32_t, double or void*. NULL if there is none. */
struct type *debug_info_scalar(struct debug_info *info, enum type_kind kind, uint64_t size);

/* The entry point of the function that has code at `address`. False if it isn't described. */
bool debug_info_function_entry(struct debug_info *info, uint64_t address, uint64_t *entry);
/* Fills an empty `function`, whose vectors the caller frees. */
void debug_info_read_function(struct debug_info *info, uint64_t address,
			      struct function_info *function);
/* These give NULL if the function isn't described. */
const struct prototype *debug_info_prototype_at(struct debug_info *info, uint64_t entry);
const struct prototype *debug_info_prototype_named(struct debug_info *info, const char *symbol);
/* The same for a call at `caller`. Its own unit is asked first, which may spare reading the rest.
 */
const struct prototype *debug_info_prototype_declared(struct debug_info *info, uint64_t caller,
						      const char *symbol);

struct static_variable debug_info_global_at(struct debug_info *info, uint64_t address);
/* The same for an address in the code at `user`, whose own unit is asked first. */
struct static_variable debug_info_global_used(struct debug_info *info, uint64_t user,
					      uint64_t address);
/* `offset` is within the binary's block of thread-local storage. */
struct static_variable debug_info_thread_local_at(struct debug_info *info, uint64_t offset);
/* The kernel's variable at %gs:`address`. */
struct static_variable debug_info_per_cpu_at(struct debug_info *info, uint64_t address);
/* A variable that is declared here, and may be defined elsewhere. */
struct type *debug_info_global_named(struct debug_info *info, const char *symbol);
/* Appends the structs and unions that have a tag or a typedef. BTF gives none. */
void debug_info_list_aggregates(struct debug_info *info, type_vector *types);
/* Appends those of the unit that has code at `address`. */
void debug_info_list_conversions(struct debug_info *info, uint64_t address,
				 conversion_vector *conversions);
/*
 * Fills an empty vector with the templates that begin with `base`, and that variables point to
 * in the innermost function around `address` that has any, with all that is inlined in it.
 */
void debug_info_list_derived(struct debug_info *info, uint64_t address, const struct type *base,
			     type_vector *types);
/* The same for the types of one kind that begin with `base`, at any depth, in the C unit there. */
void debug_info_list_extensions(struct debug_info *info, uint64_t address, const struct type *base,
				enum extension kind, type_vector *types);

/* What Go's type descriptor at `address` describes, or NULL. */
struct type *debug_info_runtime_type(struct debug_info *info, uint64_t address);

void debug_info_list_names(struct debug_info *info, const struct name_query *query);

/*
 * If several functions were folded into the code at `entry`, the symbol of the one whose lines and
 * inlined calls are given for it. Else NULL.
 */
const char *debug_info_shared_name(struct debug_info *info, uint64_t entry);
struct source_line debug_info_line_at(struct debug_info *info, uint64_t address);
/* For the file of that line. Fills an empty `trace`, whose vector the caller frees. */
void debug_info_trace_file(struct debug_info *info, uint64_t address, struct source_trace *trace);
/* Appends the calls that were inlined at `address`, outermost first. */
void debug_info_inlined_at(struct debug_info *info, uint64_t address, inlined_call_vector *calls);
