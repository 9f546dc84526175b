#include "report/debuginfo/debug_info.h"

#include "report/debuginfo/btf/btf_source.h"
#include "report/debuginfo/dwarf/dwarf_source.h"

struct debug_info *debug_info_open(struct binary *binary, uint32_t origin,
				   struct debuginfod *servers)
{
	return dwarf_source_open(binary, origin, servers) ?: btf_source_open(binary, origin);
}

struct debug_info *debug_info_open_btf(struct binary *binary, uint32_t origin, const char *path,
				       const char *base_path)
{
	return btf_source_open_raw(binary, origin, path, base_path);
}

void debug_info_destroy(struct debug_info *info)
{
	if (info)
		info->ops->destroy(info);
}

void debug_info_index(struct debug_info *info)
{
	HOLD_LOCK(&info->lock);

	info->ops->index(info);
}

bool debug_info_function_entry(struct debug_info *info, uint64_t address, uint64_t *entry)
{
	HOLD_LOCK(&info->lock);

	return info->ops->function_entry(info, address, entry);
}

void debug_info_read_function(struct debug_info *info, uint64_t address,
			      struct function_info *function)
{
	HOLD_LOCK(&info->lock);

	info->ops->read_function(info, address, function);
}

const struct prototype *debug_info_prototype_at(struct debug_info *info, uint64_t entry)
{
	HOLD_LOCK(&info->lock);

	return info->ops->prototype_at(info, entry);
}

const struct prototype *debug_info_prototype_named(struct debug_info *info, const char *symbol)
{
	HOLD_LOCK(&info->lock);

	return info->ops->prototype_named(info, symbol);
}

struct static_variable debug_info_global_at(struct debug_info *info, uint64_t address)
{
	HOLD_LOCK(&info->lock);

	return info->ops->global_at(info, address);
}

struct static_variable debug_info_thread_local_at(struct debug_info *info, uint64_t offset)
{
	HOLD_LOCK(&info->lock);

	return info->ops->thread_local_at(info, offset);
}

struct static_variable debug_info_per_cpu_at(struct debug_info *info, uint64_t address)
{
	HOLD_LOCK(&info->lock);

	return info->ops->per_cpu_at(info, address);
}

struct type *debug_info_global_named(struct debug_info *info, const char *symbol)
{
	HOLD_LOCK(&info->lock);

	return info->ops->global_named(info, symbol);
}

void debug_info_list_aggregates(struct debug_info *info, type_vector *types)
{
	HOLD_LOCK(&info->lock);

	if (info->ops->list_aggregates)
		info->ops->list_aggregates(info, types);
}

void debug_info_list_names(struct debug_info *info, const struct name_query *query)
{
	HOLD_LOCK(&info->lock);

	info->ops->list_names(info, query);
}

struct source_line debug_info_line_at(struct debug_info *info, uint64_t address)
{
	HOLD_LOCK(&info->lock);

	return info->ops->line_at ? info->ops->line_at(info, address) : (struct source_line){ 0 };
}

void debug_info_trace_file(struct debug_info *info, uint64_t address, struct source_trace *trace)
{
	HOLD_LOCK(&info->lock);

	if (info->ops->trace_file)
		info->ops->trace_file(info, address, trace);
}

void debug_info_inlined_at(struct debug_info *info, uint64_t address, inlined_call_vector *calls)
{
	HOLD_LOCK(&info->lock);

	if (info->ops->inlined_at)
		info->ops->inlined_at(info, address, calls);
}
