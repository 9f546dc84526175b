#include "report/debuginfo/debug_info.h"

#include "report/debuginfo/btf/btf_source.h"
#include "report/debuginfo/dwarf/dwarf_source.h"

/* Calls one of the source's operations, with its lock held. */
#define ASK(info, operation, ...)                                                                  \
	({                                                                                         \
		HOLD_LOCK(&(info)->lock);                                                          \
		(info)->ops->operation(info, ##__VA_ARGS__);                                       \
	})

static struct debug_info *with_origin(struct debug_info *info, uint32_t origin)
{
	if (info)
		info->origin = origin;
	return info;
}

struct debug_info *debug_info_open(struct binary *binary, uint32_t origin, enum debug_use use,
				   struct debuginfod *servers, string_vector *problems)
{
	AUTO(string_vector_free) string_vector ignored = { 0 };

	return with_origin(dwarf_source_open(binary, origin, use, servers, problems ?: &ignored)
				   ?: btf_source_open(binary, origin),
			   origin);
}

struct debug_info *debug_info_open_btf(struct binary *binary, uint32_t origin, const char *path,
				       const char *base_path)
{
	return with_origin(btf_source_open_raw(binary, origin, path, base_path), origin);
}

void debug_info_destroy(struct debug_info *info)
{
	if (info)
		info->ops->destroy(info);
}

struct type *debug_info_scalar(struct debug_info *info, enum type_kind kind, uint64_t size)
{
	static const struct type plain[PLAIN_SCALARS] = {
		{ TYPE_INTEGER, "int8_t", .size = 1 },	{ TYPE_INTEGER, "int16_t", .size = 2 },
		{ TYPE_INTEGER, "int32_t", .size = 4 }, { TYPE_INTEGER, "int64_t", .size = 8 },
		{ TYPE_FLOAT, "float", .size = 4 },	{ TYPE_FLOAT, "double", .size = 8 },
		{ TYPE_POINTER, "void*", .size = 8 },
	};
	HOLD_LOCK(&info->lock);

	for (size_t i = 0; i < PLAIN_SCALARS; i++) {
		struct type *own = &info->scalars[i];

		if (plain[i].kind != kind || plain[i].size != size)
			continue;
		if (own->name)
			return own;
		*own = plain[i];
		own->origin = info->origin;
		return type_finish(own, 0);
	}
	return NULL;
}

bool debug_info_function_entry(struct debug_info *info, uint64_t address, uint64_t *entry)
{
	return ASK(info, function_entry, address, entry);
}

void debug_info_read_function(struct debug_info *info, uint64_t address,
			      struct function_info *function)
{
	ASK(info, read_function, address, function);
}

const struct prototype *debug_info_prototype_at(struct debug_info *info, uint64_t entry)
{
	return ASK(info, prototype_at, entry);
}

const struct prototype *debug_info_prototype_named(struct debug_info *info, const char *symbol)
{
	return ASK(info, prototype_named, symbol);
}

const struct prototype *debug_info_prototype_declared(struct debug_info *info, uint64_t caller,
						      const char *symbol)
{
	return info->ops->prototype_declared ? ASK(info, prototype_declared, caller, symbol)
					     : debug_info_prototype_named(info, symbol);
}

struct static_variable debug_info_global_used(struct debug_info *info, uint64_t user,
					      uint64_t address)
{
	return info->ops->global_used ? ASK(info, global_used, user, address)
				      : debug_info_global_at(info, address);
}

struct static_variable debug_info_global_at(struct debug_info *info, uint64_t address)
{
	return ASK(info, global_at, address);
}

struct static_variable debug_info_thread_local_at(struct debug_info *info, uint64_t offset)
{
	return ASK(info, thread_local_at, offset);
}

struct static_variable debug_info_per_cpu_at(struct debug_info *info, uint64_t address)
{
	return ASK(info, per_cpu_at, address);
}

struct type *debug_info_global_named(struct debug_info *info, const char *symbol)
{
	return ASK(info, global_named, symbol);
}

void debug_info_list_aggregates(struct debug_info *info, type_vector *types)
{
	if (info->ops->list_aggregates)
		ASK(info, list_aggregates, types);
}

void debug_info_list_conversions(struct debug_info *info, uint64_t address,
				 conversion_vector *conversions)
{
	if (info->ops->list_conversions)
		ASK(info, list_conversions, address, conversions);
}

void debug_info_list_derived(struct debug_info *info, uint64_t address, const struct type *base,
			     type_vector *types)
{
	if (info->ops->list_derived)
		ASK(info, list_derived, address, base, types);
}

void debug_info_list_extensions(struct debug_info *info, uint64_t address, const struct type *base,
				enum extension kind, type_vector *types)
{
	if (info->ops->list_extensions)
		ASK(info, list_extensions, address, base, kind, types);
}

void debug_info_list_names(struct debug_info *info, const struct name_query *query)
{
	ASK(info, list_names, query);
}

struct type *debug_info_runtime_type(struct debug_info *info, uint64_t address)
{
	return info->ops->runtime_type ? ASK(info, runtime_type, address) : NULL;
}

const char *debug_info_shared_name(struct debug_info *info, uint64_t entry)
{
	return info->ops->shared_name ? ASK(info, shared_name, entry) : NULL;
}

struct source_line debug_info_line_at(struct debug_info *info, uint64_t address)
{
	return info->ops->line_at ? ASK(info, line_at, address) : (struct source_line){ 0 };
}

void debug_info_trace_file(struct debug_info *info, uint64_t address, struct source_trace *trace)
{
	if (info->ops->trace_file)
		ASK(info, trace_file, address, trace);
}

void debug_info_inlined_at(struct debug_info *info, uint64_t address, inlined_call_vector *calls)
{
	if (info->ops->inlined_at)
		ASK(info, inlined_at, address, calls);
}
