/* numbers: numbers and lists of numbers as people and sysfs write them. */
#pragma once

#include "common/base/error.h"
#include "common/base/vector.h"

/* Decimal, or hexadecimal behind 0x. White space may surround it; nothing else may. */
bool parse_u64(const char *text, uint64_t *ret);
/* A finite decimal fraction, zero or more. */
bool parse_fraction(const char *text, double *ret);
/* With a unit, as in "512B", "4M", "4 MB" or "1.5GiB". All are powers of 1024. */
bool parse_byte_size(const char *text, uint64_t *ret);
/* With a unit, as in "10s", "5m", "5 min", "2h" or "1d". "5M" is a size. Gives nanoseconds. */
bool parse_duration(const char *text, uint64_t *ret);
/* Adds a list such as "0-3, 8" to `set`, which ends up sorted and without repeats. */
struct error *parse_number_set(const char *text, u32_vector *set);
void number_set_add(u32_vector *set, uint32_t number);
bool number_set_has(const u32_vector *set, uint32_t number);
#define KERNEL_RELEASE(major, minor) ((major)*1000U + (minor))
/* The KERNEL_RELEASE() of a text such as "6.1.0-18-amd64", or 0. */
uint32_t parse_kernel_release(const char *text);
/* For example "512 B" or "1.5 MiB". */
RETURNS_NONNULL char *format_byte_size(uint64_t bytes);

static inline uint64_t gcd(uint64_t a, uint64_t b)
{
	return b ? gcd(b, a % b) : a;
}
