convfuzz_library(generator kernel)
