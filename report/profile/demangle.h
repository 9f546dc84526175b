/* demangle: C++ and Rust symbols as their programmers wrote them. */
#pragma once

/* Without parameters or hashes. Any other name comes back as it is. The caller frees the result. */
char *demangle(const char *symbol);
