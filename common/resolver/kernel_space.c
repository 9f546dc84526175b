#include "common/resolver/kernel_space.h"

#include "common/base/text.h"
#include "common/resolver/module_excerpt.h"

void kernel_space_free(struct kernel_space *space)
{
	vector_free(&space->listed.mappings);
	vector_free(&space->announced.mappings);
	vector_free(&space->with_excerpts);
}

static bool is_same_module(const struct binary *a, const struct binary *b)
{
	return *a->build_id && !strcmp(a->build_id, b->build_id) && a->origin == b->origin &&
	       a->is_running == b->is_running &&
	       a->functions.symbols.count == b->functions.symbols.count;
}

/* The module that an earlier list gave for it, with all that has been learnt since; or NULL. */
static struct module *known_module(const struct kernel_space *space, const struct binary *binary)
{
	if (binary->kind == BINARY_KERNEL)
		return space->image;
	vector_each(old, &space->listed.mappings)
		if (is_same_module(old->module->binary, binary))
			return old->module;
	return NULL;
}

static void map_regions(struct kernel_space *space, const struct kernel_map *map,
			const struct binary *binary, struct module *module)
{
	vector_each(region, &map->regions)
		if (region->binary == binary)
			address_space_map(&space->listed,
					  (struct mapping){ .start = region->start,
							    .end = region->end,
							    .bias = region->start - region->base,
							    .module = module });
}

/* Takes `binary`. */
static struct module *add_binary(struct kernel_space *space, const struct kernel_map *map,
				 struct binary *binary)
{
	struct module *known = space->nameless ? known_module(space, binary) : NULL;
	struct module *module = known;

	if (!known && binary->kind == BINARY_KERNEL && !space->image)
		module = space->image = module_store_keep(space->store, binary);
	else if (!known)
		module = module_store_add(space->store, binary);
	/* The kernel never moves, and only its first binary has the addresses of its vmlinux. */
	if (!known || binary->kind != BINARY_KERNEL)
		map_regions(space, map, binary, module);
	if (known)
		binary_destroy(binary);
	return module;
}

static void map_data(struct kernel_space *space, const struct kernel_map *map)
{
	const struct mapping *code = address_space_find(&space->listed, map->text);

	if (!space->image || !code || code->module != space->image || map->end <= map->text)
		return;
	space->data = *code;
	space->data.end = map->end;
	space->image->image =
		(struct address_range){ map->text - code->bias, map->end - code->bias };
}

static void stop_reading_code(struct binary *binary)
{
	if (binary->is_running) {
		binary->file = NULL;
		binary->is_running = false;
	}
}

/* A module that has gone keeps its names, for the samples that are still on their way. */
static void read_symbols(struct kernel_space *space)
{
	const struct kernel_source *source = &space->store->source.kernel;
	AUTO_VECTOR VECTOR(struct module *) present = { 0 };
	bool is_update = space->nameless;
	struct kernel_map map = { 0 };

	source->read(source->context, &map);
	vector_each(binary, &map.binaries)
		vector_push(&present, add_binary(space, &map, *binary));
	vector_each(mapping, &space->listed.mappings) {
		struct binary *binary = mapping->module->binary;
		bool is_present = false;

		vector_each(module, &present)
			is_present |= *module == mapping->module;
		if (binary->kind == BINARY_MODULE && binary->is_running)
			binary->kernel = space->image ? space->image->binary : NULL;
		if (binary->kind == BINARY_MODULE && !is_present)
			stop_reading_code(binary);
	}
	if (!is_update) {
		const char *build_id = space->image ? space->image->binary->build_id : "";

		map_data(space, &map);
		space->nameless = module_store_keep(
			space->store, binary_create(BINARY_KERNEL, KERNEL_NAME, build_id, NULL));
		space->nameless->binary->functions_read = true;
	}
	vector_free(&map.binaries);
	vector_free(&map.regions);
}

struct mapping *kernel_space_find(struct kernel_space *space, uint64_t address, uint64_t round)
{
	const struct kernel_source *source = &space->store->source.kernel;

	if (!space->nameless) {
		read_symbols(space);
		space->checked_in_round = round;
	}
	struct mapping *found = address_space_find(&space->announced, address);

	if (found && found->module)
		return found;
	struct mapping *listed = address_space_find(&space->listed, address);

	if (listed && listed->module == space->image)
		return listed;
	/* No record tells of modules, nor of the programs that unwatched processes load. */
	if (space->checked_in_round != round && source->has_changed) {
		space->checked_in_round = round;
		if (source->has_changed(source->context)) {
			read_symbols(space);
			space->reads++;
			listed = address_space_find(&space->listed, address);
		}
	}
	/* What a record has removed may linger in an earlier list. */
	return found && found->time == space->reads ? found : listed;
}

struct mapping *kernel_space_find_image(struct kernel_space *space, uint64_t address)
{
	return address >= space->data.start && address < space->data.end ? &space->data : NULL;
}

/* As /proc/kallsyms has them. */
static const char *owner_of(uint16_t type, const char *name)
{
	if (type == PERF_RECORD_KSYMBOL_TYPE_BPF)
		return "[bpf]";
	return text_starts_with(name, "kprobe_") ? "[__builtin__kprobes]" : "[__builtin__ftrace]";
}

bool kernel_space_take_symbol(struct kernel_space *space, struct cursor body)
{
	struct mapping mapping = { .start = cursor_u64(&body), .time = space->reads };
	uint32_t size = cursor_u32(&body);
	uint16_t type = cursor_u16(&body), flags = cursor_u16(&body);
	const char *name = cursor_string(&body);

	mapping.end = mapping.start + size;
	if (body.failed || mapping.end <= mapping.start)
		return !body.failed;
	if (!(flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER)) {
		struct binary *binary =
			binary_create(BINARY_MODULE, owner_of(type, name), "", NULL);

		symbol_table_add(&binary->functions, (struct symbol){ .start = mapping.start,
								      .end = mapping.end,
								      .name = name });
		binary->functions_read = true;
		binary->origin = mapping.start;
		mapping.module = module_store_add(space->store, binary);
	}
	address_space_map(&space->announced, mapping);
	return true;
}

void kernel_space_mark_in_use(struct kernel_space *space)
{
	vector_each(mapping, &space->listed.mappings)
		mapping->module->in_use = true;
	vector_each(mapping, &space->announced.mappings)
		if (mapping->module)
			mapping->module->in_use = true;
}

static bool has_pending_code(const struct module *module)
{
	return module->excerpt && module->excerpt->pending.pieces.count;
}

void kernel_space_keep_code(struct kernel_space *space, struct module *module,
			    const struct code_point *point)
{
	bool was_pending = has_pending_code(module);

	if (!module->binary->is_running)
		return;
	module_add_to_excerpt(module, point, &space->listed);
	if (!was_pending && has_pending_code(module))
		vector_push(&space->with_excerpts, module);
}

bool kernel_space_next_excerpt(struct kernel_space *space, struct excerpt *ret)
{
	if (!space->with_excerpts.count)
		return false;
	struct module *module = space->with_excerpts.at[--space->with_excerpts.count];
	const struct binary *binary = module->binary;

	*ret = module->excerpt->pending;
	module->excerpt->pending = (struct excerpt){ 0 };
	vector_push(&ret->subjects, { binary->path, binary->build_id, .origin = binary->origin });
	vector_sort(&ret->symbols, compare_u64);
	vector_sort(&ret->marks, compare_u64);
	return true;
}
