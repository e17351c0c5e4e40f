find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# The tests share one precompiled header, and so one set of flags.
add_library(test_settings INTERFACE)
target_link_libraries(test_settings INTERFACE GTest::gmock GTest::gtest_main rapidcheck)
target_compile_options(test_settings INTERFACE -O0)
target_compile_definitions(test_settings INTERFACE
  CONVFUZZ_SOURCE="${PROJECT_SOURCE_DIR}" CONVFUZZ_BINARY="${CMAKE_BINARY_DIR}/convfuzz")
add_library(test_headers OBJECT ${CMAKE_BINARY_DIR}/precompiled.cpp)
target_link_libraries(test_headers PRIVATE test_settings fmt::fmt)
target_precompile_headers(test_headers PRIVATE <gmock/gmock.h> <filesystem> <fmt/ranges.h> <nlohmann/json.hpp>)

set(environment RC_PARAMS=seed=1)
if(CONVFUZZ_SANITIZE)
  # Checked code is ten times slower. Other tests run the same code as these sweeps over thousands of inputs.
  set(environment "RC_PARAMS=seed=1 max_success=10"
    GTEST_FILTER=-*.EachKernelMeansWhatItsReferenceComputes:*.DrawnCasesAreSmallRunnableAndBroad:*AreValidForTheirVersion/*:*.TopHubLogs)
endif()

# One test program for each library, from the folder of the same name.
function(convfuzz_tests library)
  file(GLOB sources CONFIGURE_DEPENDS ${library}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(${library}_test ${sources})
  # GoogleTest comes first, since libFuzzer has a main too.
  target_link_libraries(${library}_test PRIVATE GTest::gtest_main ${library} ${ARGN} test_settings)
  target_precompile_headers(${library}_test REUSE_FROM test_headers)
  add_test(NAME ${library} COMMAND ${library}_test)
  set_tests_properties(${library} PROPERTIES ENVIRONMENT "${environment}")
endfunction()

convfuzz_tests(support)
convfuzz_tests(ir toolchains generator)
convfuzz_tests(targets)
find_package(Protobuf REQUIRED)
find_library(ONNX_PROTO onnx_proto REQUIRED)
convfuzz_tests(generator toolchains ${ONNX_PROTO} protobuf::libprotobuf)
convfuzz_tests(toolchains generator)
convfuzz_tests(corpus)
convfuzz_tests(minimizer)
convfuzz_tests(triage)
convfuzz_tests(fuzz)
convfuzz_tests(gate)
convfuzz_tests(cli)
add_dependencies(cli_test convfuzz)
# These take longer than all the others together, so their halves start first and run side by side.
add_test(NAME cli_rest COMMAND cli_test)
set_tests_properties(cli PROPERTIES COST 1000 ENVIRONMENT "GTEST_FILTER=Calls.*:Diagnosis.*:Ledger.*")
set_tests_properties(cli_rest PROPERTIES COST 1000 ENVIRONMENT "GTEST_FILTER=-Calls.*:Diagnosis.*:Ledger.*")
add_subdirectory(fleet)
