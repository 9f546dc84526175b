/* host_path: where prep will find a file that a process in a chroot or a container has mapped. */
#pragma once

#include "common/binary/elf_file.h"

/*
 * Thread `tid` knows the file as `path`. NULL if prec does too, or knows it by no path.
 * The caller frees it.
 */
char *host_path_find(const struct elf_file *file, uint32_t tid, const char *path);
