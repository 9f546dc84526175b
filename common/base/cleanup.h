/* cleanup: releases a variable's resource when the variable goes out of scope. */
#pragma once

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* `release` is called with the address of the variable. */
#define AUTO(release) __attribute__((cleanup(release)))
#define AUTO_FREE AUTO(free_pointer)

/* Defines destroy_at(), for AUTO() on a pointer that `destroy` releases. */
#define DEFINE_CLEANUP(type, destroy)                                                              \
	static inline void destroy##_at(type **variable)                                           \
	{                                                                                          \
		destroy(*variable);                                                                \
	}

/* Moves a pointer out of a variable, so that its cleanup does nothing. */
#define TAKE(pointer)                                                                              \
	({                                                                                         \
		__typeof__(pointer) taken_ = (pointer);                                            \
		(pointer) = NULL;                                                                  \
		taken_;                                                                            \
	})

static inline int take_fd(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}

static inline void free_pointer(void *variable)
{
	free(*(void **)variable);
}

static inline void close_fd(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

static inline void close_file(FILE **file)
{
	if (*file)
		fclose(*file);
}

static inline void close_dir(DIR **dir)
{
	if (*dir)
		closedir(*dir);
}
