# Precompiles the heavy headers once, for every target that calls convfuzz_precompile.
file(CONFIGURE OUTPUT ${CMAKE_BINARY_DIR}/precompiled.cpp CONTENT "")
add_library(precompiled OBJECT ${CMAKE_BINARY_DIR}/precompiled.cpp)
target_link_libraries(precompiled PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
target_precompile_headers(precompiled PRIVATE
  <algorithm> <array> <chrono> <filesystem> <functional> <map> <memory> <numeric> <optional> <set> <span> <string>
  <unordered_map> <vector> <fmt/ranges.h> <nlohmann/json.hpp>)

function(convfuzz_precompile target)
  target_precompile_headers(${target} REUSE_FROM precompiled)
endfunction()

# convfuzz_library(NAME DEPENDENCY...) makes a library of the current folder. Its programs/ are built apart.
function(convfuzz_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/${name}/(.*/)?programs/")
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_link_libraries(${name} PUBLIC ${ARGN})
  convfuzz_precompile(${name})
endfunction()
