/* Stands in for libFuzzer: gives each file on the command line to the target, once. */
#include "common/base/files.h"
#include "tests/fuzz/fuzz.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most)
{
	(void)data;
	(void)most;
	return size;
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		AUTO(close_fd) int fd = file_open_regular(argv[i]);
		AUTO_VECTOR byte_buffer input = { 0 };

		fprintf(stderr, "Running: %s\n", argv[i]);
		REQUIRE(fd >= 0 && file_read_rest(fd, &input));
		AUTO_FREE uint8_t *exact = must_copy(input.at, input.count);

		LLVMFuzzerTestOneInput(exact, input.count);
	}
	return 0;
}
