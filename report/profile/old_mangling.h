/*
 * old_mangling: rewrites a C++ symbol in the grammar that libiberty knows. clang 18 and later also
 * mangle constraints and the kinds of template parameters, which no demangled name needs.
 * LLVM's demangler reads them, but can't limit its output, and would bring C++ and LLVM with it.
 */
#pragma once

/* For each byte, libiberty may take a few hundred of the stack. */
enum {
	LONGEST_MANGLING = 16 << 10
};

/*
 * The result is only for printing: it lacks the function's parameters. NULL if the symbol is
 * malformed, or the result too long. The caller frees it.
 */
char *old_mangling(const char *symbol);
