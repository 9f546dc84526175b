/* module_store: one module for each distinct binary, however many processes map it. Owns them. */
#pragma once

#include "common/binary/kernel/kallsyms.h"
#include "common/resolver/address_space.h"
#include "common/resolver/jit/jit_map.h"
#include "common/resolver/records.h"

struct kernel_source {
	void *context;
	/* Called at the first kernel sample, and again if it has changed. */
	void (*read)(void *context, struct kernel_map *map);
	/* Whether modules or BPF programs have come or gone since. May be NULL. */
	bool (*has_changed)(void *context);
};

/* Where binaries come from: the running machine, or what is left of one that was recorded. */
struct binary_source {
	void *context;
	/*
	 * `path` is the record's, less " (deleted)". Never NULL, but has a file only if that is
	 * surely the one that was mapped.
	 */
	struct binary *(*open)(void *context, const struct mapping_record *record,
			       enum binary_kind kind, const char *path);
	struct kernel_source kernel;
	/* May be NULL. `mapped_at` is the time of the record that mapped the code. */
	struct jit_source (*find_jit_map)(void *context, uint32_t pid, uint64_t mapped_at);
	/* These may be NULL too. Their descriptors are -1 on failure. */
	struct jit_dump_file (*open_jit_dump)(void *context, const struct mapping_record *record);
	int (*open_memory)(uint32_t pid);
};

/* The same for all mappings of one file. */
struct file_key {
	uint64_t path_hash;
	uint64_t identity_hash;
};

struct stored_module {
	struct file_key key;
	struct module *module;
	uint64_t valid_from; /* the earliest mapping that is known to be of its file */
};

struct module_store {
	struct binary_source source;
	KEY_TABLE(struct stored_module) current;
	VECTOR(struct module *) files; /* those of `current`, and the ones that they replaced */
	VECTOR(struct module *) permanent;
	struct module *unknown;
	struct module *anonymous; /* stands for each process's own */
};

void module_store_init(struct module_store *store, struct binary_source source);
void module_store_free(struct module_store *store);

/* Whether the path of a mapping names a file, and not a kind of anonymous memory. */
bool mapping_is_file(const char *path);
/* Without " (deleted)". */
size_t mapping_path_length(const struct mapping_record *record);
struct file_key mapping_file_key(const struct mapping_record *record);
/* For an executable mapping. Opens the file at once, while it is most likely still there. */
struct module *module_store_get(struct module_store *store, const struct mapping_record *record);
/* Takes `binary`, and keeps its module for as long as it is in use. */
struct module *module_store_add(struct module_store *store, struct binary *binary);
/* Takes `binary`, and keeps its module to the end. */
struct module *module_store_keep(struct module_store *store, struct binary *binary);
/* Frees the files that were neither fetched nor marked `in_use` since the last sweep. */
void module_store_sweep(struct module_store *store);
