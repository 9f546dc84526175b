/*
 * held_files: opens each binary as soon as its mapping is seen, and holds it for a while. A build
 * can delete a program moments after running it, while the resolver is busy. Thread-safe.
 */
#pragma once

#include "common/resolver/records.h"

struct held_files;

struct held_files *held_files_create(const stream_vector *streams);
void held_files_destroy(struct held_files *held);
/* Looks through records fresh from the rings. True if any shows a program being started. */
bool held_files_scan(struct held_files *held, const char *records, size_t size);
/* A new descriptor for what was at the mapping's path when it was seen, or -1. Unverified. */
int held_files_open(struct held_files *held, const struct mapping_record *record);
/* Appends the paths that may lead to the file which the process knows as `path`. */
void mapped_file_paths(const struct mapping_record *record, const char *path, string_vector *ways);
