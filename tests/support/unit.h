/* unit: cmocka, and assertions about errors. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "common/base/error.h"

#define TEST(name) static void name(void **state __attribute__((unused)))

#define assert_ok(call) check_ok(call, __FILE__, __LINE__)
/* The call fails, with a message that holds `part`. */
#define assert_fails(call, part) check_fails(call, part, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

void check_ok(struct error *error, const char *file, int line);
void check_fails(struct error *error, const char *part, const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

#ifdef __clang_analyzer__
/* The analyser can't see that a failed assertion leaves the test. */
#undef assert_ok
#define assert_ok(call) ((call) ? abort() : (void)0)
#undef assert_non_null
#define assert_non_null(pointer) ((pointer) ? (void)0 : abort())
#endif
