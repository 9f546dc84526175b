/* dwarf_source: debug_info's answers, from DWARF. debug_info.h describes the functions. */
#pragma once

#include "report/debuginfo/debug_info.h"

struct dwarf_source;

/* NULL if neither the binary nor its debug file has DWARF. */
struct dwarf_source *dwarf_source_open(struct binary *binary, uint32_t origin,
				       struct debuginfod *servers);
void dwarf_source_destroy(struct dwarf_source *info);
/* Must be held for all that follows. */
pthread_mutex_t *dwarf_source_lock(struct dwarf_source *info);
void dwarf_source_index(struct dwarf_source *info);

bool dwarf_source_function_entry(struct dwarf_source *info, uint64_t address, uint64_t *entry);
void dwarf_source_read_function(struct dwarf_source *info, uint64_t address,
				struct function_info *function);
const struct prototype *dwarf_source_prototype_at(struct dwarf_source *info, uint64_t entry);
const struct prototype *dwarf_source_prototype_named(struct dwarf_source *info, const char *symbol);

struct static_variable dwarf_source_global_at(struct dwarf_source *info, uint64_t address);
struct static_variable dwarf_source_thread_local_at(struct dwarf_source *info, uint64_t offset);
struct type *dwarf_source_global_named(struct dwarf_source *info, const char *symbol);
void dwarf_source_list_aggregates(struct dwarf_source *info, type_vector *types);

void dwarf_source_list_names(struct dwarf_source *info, const struct name_query *query);

struct source_line dwarf_source_line_at(struct dwarf_source *info, uint64_t address);
void dwarf_source_trace_file(struct dwarf_source *info, uint64_t address,
			     struct source_trace *trace);
void dwarf_source_inlined_at(struct dwarf_source *info, uint64_t address,
			     inlined_call_vector *calls);
