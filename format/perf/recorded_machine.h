/*
 * recorded_machine: finds, among this machine's files, those that a perf.data was made with.
 * A file must have the recorded build-id. Without one, it must be under `symfs`, or be the very
 * same inode.
 */
#pragma once

#include "common/resolver/module_store.h"
#include "format/perf/perf_file.h"

/* Zero it but for the first four. */
struct recorded_machine {
	const struct perf_file *file;
	const char *symfs;   /* or NULL */
	const char *vmlinux; /* or NULL */
	bool needs_code;     /* of the kernel, and not only its names */
	bool inode_matched;  /* so the recording is from here, though it may not say so */
	struct arena strings;
	VECTOR(struct mapping_record) kernel_mappings;
	size_t kernel_mappings_read;
	unsigned kernel_reads;
};

void recorded_machine_free(struct recorded_machine *machine);
void recorded_machine_add_kernel_mapping(struct recorded_machine *machine,
					 const struct mapping_record *record);
struct binary_source recorded_machine_binaries(struct recorded_machine *machine);
