/*
 * live_binaries: opens the files that running processes have mapped. A path is only a hint: the
 * file may have been replaced, or be another one outside the process's mount namespace.
 */
#pragma once

#include "common/resolver/module_store.h"
#include "record/capture/held_files.h"
#include "record/capture/live_kernel.h"

struct binary_source live_binaries(struct held_files *held, struct live_kernel *kernel);
