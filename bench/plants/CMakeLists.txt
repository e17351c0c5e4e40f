# It is built on request: bench/plants.sh asks for it.
add_executable(convfuzz-plants EXCLUDE_FROM_ALL garden.cpp main.cpp)
target_link_libraries(convfuzz-plants PRIVATE corpus)
convfuzz_precompile(convfuzz-plants)
set_target_properties(convfuzz-plants PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
