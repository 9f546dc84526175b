/* macros: the few small tools that every module uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h>

/* Stands for "none" wherever a 32-bit id is expected. */
#define NO_ID UINT32_MAX

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define BIT(n) (UINT64_C(1) << (n))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, format_index + 1)))

/* -1, 0 or 1, without the overflow that subtracting would risk. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_SECOND UINT64_C(1000000000)
