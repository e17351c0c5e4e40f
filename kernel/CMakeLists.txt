convfuzz_library(kernel targets)
