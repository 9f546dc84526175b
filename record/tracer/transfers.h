/*
 * transfers: finishes a system call that a stop cut short. To the kernel a stop is like a signal,
 * so a blocking write to a pipe returns as much as it has done. Many programs count on never seeing
 * that. The thread is made to move the rest by further calls, and then gets the sum. A call
 * that failed with EINTR, and that the kernel can't be had to restart, is made again.
 */
#pragma once

#include "record/tracer/tracee.h"

struct transfer;

/* NULL unless its call would have gone on. Sets up the next call. The caller frees it. */
struct transfer *transfer_begin(const struct tracee *tracee);
/* For each stop at the entry to a system call, or the exit. False once the transfer has ended. */
bool transfer_continue(struct transfer *transfer);
/* Has the first call return what has been moved. Not between an entry and its exit. */
void transfer_end(const struct transfer *transfer);
