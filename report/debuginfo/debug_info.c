#include "report/debuginfo/debug_info.h"

#include "report/debuginfo/btf/btf_source.h"
#include "report/debuginfo/dwarf/dwarf_source.h"

/* Just one is set. */
struct debug_info {
	struct dwarf_source *dwarf;
	struct btf_source *btf;
};

static struct debug_info *wrap(struct debug_info sources)
{
	return sources.dwarf || sources.btf ? must_copy(&sources, sizeof(sources)) : NULL;
}

struct debug_info *debug_info_open(struct binary *binary, uint32_t origin,
				   struct debuginfod *servers)
{
	struct dwarf_source *dwarf = dwarf_source_open(binary, origin, servers);

	return wrap((struct debug_info){ dwarf, dwarf ? NULL : btf_source_open(binary, origin) });
}

struct debug_info *debug_info_open_btf(struct binary *binary, uint32_t origin, const char *path,
				       const char *base_path)
{
	return wrap(
		(struct debug_info){ .btf = btf_source_open_raw(binary, origin, path, base_path) });
}

void debug_info_destroy(struct debug_info *info)
{
	if (!info)
		return;
	dwarf_source_destroy(info->dwarf);
	btf_source_destroy(info->btf);
	free(info);
}

static pthread_mutex_t *lock_of(struct debug_info *info)
{
	return info->dwarf ? dwarf_source_lock(info->dwarf) : btf_source_lock(info->btf);
}

void debug_info_index(struct debug_info *info)
{
	HOLD_LOCK(lock_of(info));

	if (info->dwarf)
		dwarf_source_index(info->dwarf);
	else
		btf_source_index(info->btf);
}

bool debug_info_function_entry(struct debug_info *info, uint64_t address, uint64_t *entry)
{
	HOLD_LOCK(lock_of(info));

	return info->dwarf ? dwarf_source_function_entry(info->dwarf, address, entry)
			   : btf_source_function_entry(info->btf, address, entry);
}

void debug_info_read_function(struct debug_info *info, uint64_t address,
			      struct function_info *function)
{
	HOLD_LOCK(lock_of(info));

	if (info->dwarf)
		dwarf_source_read_function(info->dwarf, address, function);
	else
		btf_source_read_function(info->btf, address, function);
}

const struct prototype *debug_info_prototype_at(struct debug_info *info, uint64_t entry)
{
	HOLD_LOCK(lock_of(info));

	return info->dwarf ? dwarf_source_prototype_at(info->dwarf, entry)
			   : btf_source_prototype_at(info->btf, entry);
}

const struct prototype *debug_info_prototype_named(struct debug_info *info, const char *symbol)
{
	HOLD_LOCK(lock_of(info));

	return info->dwarf ? dwarf_source_prototype_named(info->dwarf, symbol)
			   : btf_source_prototype_named(info->btf, symbol);
}

struct static_variable debug_info_global_at(struct debug_info *info, uint64_t address)
{
	HOLD_LOCK(lock_of(info));

	return info->dwarf ? dwarf_source_global_at(info->dwarf, address)
			   : btf_source_global_at(info->btf, address);
}

struct static_variable debug_info_thread_local_at(struct debug_info *info, uint64_t offset)
{
	HOLD_LOCK(lock_of(info));

	return info->dwarf ? dwarf_source_thread_local_at(info->dwarf, offset)
			   : btf_source_thread_local_at(info->btf, offset);
}

struct static_variable debug_info_per_cpu_at(struct debug_info *info, uint64_t address)
{
	HOLD_LOCK(lock_of(info));

	/* To DWARF, it is a global like any other. */
	return info->dwarf ? dwarf_source_global_at(info->dwarf, address)
			   : btf_source_per_cpu_at(info->btf, address);
}

struct type *debug_info_global_named(struct debug_info *info, const char *symbol)
{
	HOLD_LOCK(lock_of(info));

	return info->dwarf ? dwarf_source_global_named(info->dwarf, symbol)
			   : btf_source_global_named(info->btf, symbol);
}

void debug_info_list_aggregates(struct debug_info *info, type_vector *types)
{
	HOLD_LOCK(lock_of(info));

	if (info->dwarf)
		dwarf_source_list_aggregates(info->dwarf, types);
}

void debug_info_list_names(struct debug_info *info, const struct name_query *query)
{
	HOLD_LOCK(lock_of(info));

	if (info->dwarf)
		dwarf_source_list_names(info->dwarf, query);
	else
		btf_source_list_names(info->btf, query);
}

struct source_line debug_info_line_at(struct debug_info *info, uint64_t address)
{
	HOLD_LOCK(lock_of(info));

	return info->dwarf ? dwarf_source_line_at(info->dwarf, address) : (struct source_line){ 0 };
}

void debug_info_trace_file(struct debug_info *info, uint64_t address, struct source_trace *trace)
{
	HOLD_LOCK(lock_of(info));

	if (info->dwarf)
		dwarf_source_trace_file(info->dwarf, address, trace);
}

void debug_info_inlined_at(struct debug_info *info, uint64_t address, inlined_call_vector *calls)
{
	HOLD_LOCK(lock_of(info));

	if (info->dwarf)
		dwarf_source_inlined_at(info->dwarf, address, calls);
}
