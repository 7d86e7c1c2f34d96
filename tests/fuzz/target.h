// What each fuzz target defines. It returns 0, and aborts when it finds a fault.
#ifndef EPI_TESTS_FUZZ_TARGET_H
#define EPI_TESTS_FUZZ_TARGET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
