/*
 * Tells AddressSanitizer which bytes of an arena or of a mapped page belong to nobody: it knows
 * only what malloc() hands out. In other builds this does nothing.
 */
#pragma once

#include <stddef.h>

#ifndef __has_feature
#define __has_feature(feature) 0
#endif

#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
/* Their own header says const, from which gcc concludes that they read the bytes. */
void __asan_poison_memory_region(void *start, size_t size);
void __asan_unpoison_memory_region(void *start, size_t size);
#define poison(start, size) __asan_poison_memory_region((void *)(start), size)
#define unpoison(start, size) __asan_unpoison_memory_region((void *)(start), size)
#else
#define poison(start, size) ((void)(start), (void)(size))
#define unpoison(start, size) ((void)(start), (void)(size))
#endif
