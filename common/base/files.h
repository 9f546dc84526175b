/* files: whole reads and writes. Functions that return no error leave the cause in errno. */
#pragma once

#include "common/base/buffer.h"

/* Opens a regular file to read. Never opens a device or waits on a FIFO: those give -1. */
int file_open_regular(const char *path);
/* Appends all that `fd` has left. */
bool file_read_rest(int fd, byte_buffer *contents);
/* The text of a file in /proc or /sys, less the white space at its end; NULL if unreadable. */
PRINTF_LIKE(1) char *file_read_text(const char *path_format, ...);
bool file_read_at(int fd, void *bytes, size_t size, uint64_t offset);
bool file_write_all(int fd, const void *bytes, size_t size);
/* Whether `path` leads to the file that `fd` has open. */
bool file_is_at(int fd, const char *path);
/* On the real-time clock; or else when it was last written; or else 0. */
uint64_t file_birth_time(int fd);
bool file_contents_equal(int a, int b);
/* The path of `name` in the folder that holds `path`. */
RETURNS_NONNULL char *file_path_beside(const char *path, const char *name);
/* Where writing to `path` would lead, even if nothing is there yet. */
RETURNS_NONNULL char *file_follow_links(const char *path);
/* Raises the soft limit on open files to the hard one, which it returns. */
uint64_t file_raise_limit(void);
/* A file in memory that holds a copy of `bytes`, or -1. */
int file_from_memory(const void *bytes, size_t size);
