/* kernel_advice: why the kernel's code or types are missing, and how to get them. */
#pragma once

#include "report/workspace/workspace.h"

/* For a kernel or module of the catalog. These are printable sentences, which the caller frees. */
char *kernel_advice_on_code(const struct profile *profile, uint32_t binary);
char *kernel_advice_on_types(const struct profile *profile, uint32_t binary);
/* The same, if lack of code sent the timer's kernel samples to `other`; or else NULL. */
char *kernel_advice_on_other(const struct workspace *workspace);
void kernel_advice_note_other(struct workspace *workspace);
