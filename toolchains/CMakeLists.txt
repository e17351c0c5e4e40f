find_package(Boost 1.81 CONFIG REQUIRED)
find_library(ZYDIS_LIBRARY Zydis REQUIRED)
convfuzz_library(toolchains kernel Boost::headers ${ZYDIS_LIBRARY})
set_source_files_properties(process/process.cpp PROPERTIES
  COMPILE_DEFINITIONS "BOOST_PROCESS_USE_STD_FS;BOOST_POSIX_HAS_VFORK=1;CONVFUZZ_PRIVATE=\"${CONVFUZZ_PRIVATE}\"")

# The worker brings no libstdc++ of its own into the process, since a libLLVM may need a newer one.
add_library(breakpoints OBJECT programs/breakpoints.cpp programs/loaded_code.cpp)
target_include_directories(breakpoints PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(breakpoints PUBLIC ${CMAKE_DL_LIBS})
add_executable(convfuzz-worker programs/worker.cpp programs/as_tool.cpp programs/compiler.cpp programs/crashes.cpp)
target_link_libraries(convfuzz-worker PRIVATE breakpoints)
target_link_options(convfuzz-worker PRIVATE -static-libstdc++ -static-libgcc)
set_target_properties(convfuzz-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/${CONVFUZZ_PRIVATE})
add_dependencies(toolchains convfuzz-worker)
install(TARGETS convfuzz-worker DESTINATION ${CONVFUZZ_PRIVATE})

# The same holds for the fork server, and the tool must see none of its symbols but those that it replaces.
add_library(convfuzz-fork-server MODULE programs/fork_server.cpp)
target_link_libraries(convfuzz-fork-server PRIVATE breakpoints)
target_link_options(convfuzz-fork-server PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/programs/fork_server.map)
set_target_properties(breakpoints PROPERTIES POSITION_INDEPENDENT_CODE ON)
set_target_properties(convfuzz-fork-server PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/${CONVFUZZ_PRIVATE})
add_dependencies(toolchains convfuzz-fork-server)
install(TARGETS convfuzz-fork-server DESTINATION ${CONVFUZZ_PRIVATE})

# It is started for every stock tool, and a static program starts several times as fast.
add_executable(convfuzz-keeper programs/keeper.cpp)
target_link_options(convfuzz-keeper PRIVATE -static)
set_target_properties(convfuzz-keeper PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/${CONVFUZZ_PRIVATE})
add_dependencies(toolchains convfuzz-keeper)
install(TARGETS convfuzz-keeper DESTINATION ${CONVFUZZ_PRIVATE})

find_library(SECCOMP_LIBRARY seccomp REQUIRED)
add_executable(convfuzz-confine programs/confine.cpp)
target_include_directories(convfuzz-confine PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(convfuzz-confine PRIVATE ${SECCOMP_LIBRARY})
set_target_properties(convfuzz-confine PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/${CONVFUZZ_PRIVATE})
add_dependencies(toolchains convfuzz-confine)
install(TARGETS convfuzz-confine DESTINATION ${CONVFUZZ_PRIVATE})

add_executable(convfuzz-declarer intrinsics/programs/declarer.cpp)
target_link_libraries(convfuzz-declarer PRIVATE ${CMAKE_DL_LIBS})
target_link_options(convfuzz-declarer PRIVATE -static-libstdc++ -static-libgcc)
set_target_properties(convfuzz-declarer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/${CONVFUZZ_PRIVATE})
add_dependencies(toolchains convfuzz-declarer)
install(TARGETS convfuzz-declarer DESTINATION ${CONVFUZZ_PRIVATE})

# No sanitizer can live in these.
set_target_properties(breakpoints convfuzz-declarer convfuzz-worker convfuzz-fork-server convfuzz-keeper convfuzz-confine
  PROPERTIES HANDLES_SIGNALS ON)

# One static runner, and the objects that programs are linked with, for each architecture that there is a compiler for.
foreach(arch x86_64 aarch64)
  find_program(CONVFUZZ_CXX_${arch} ${arch}-linux-gnu-g++)
  set(compiler ${CONVFUZZ_CXX_${arch}})
  if(NOT compiler AND arch STREQUAL CMAKE_SYSTEM_PROCESSOR)
    set(compiler ${CMAKE_CXX_COMPILER})
  elseif(NOT compiler)
    message(WARNING "Without ${arch}-linux-gnu-g++, ${arch} kernels will be compiled but not run")
    continue()
  endif()
  set(runner ${CMAKE_BINARY_DIR}/${CONVFUZZ_PRIVATE}/convfuzz-runner-${arch})
  set(faults ${CMAKE_BINARY_DIR}/${CONVFUZZ_PRIVATE}/convfuzz-faults-${arch}.o)
  set(compile ${compiler} -std=c++20 -O2 -Wall -Wextra -Werror -I${PROJECT_SOURCE_DIR})
  add_custom_command(OUTPUT ${runner} ${faults}
    COMMAND ${compile} -s -static -no-pie ${CMAKE_CURRENT_SOURCE_DIR}/programs/runner.cpp -o ${runner}
    COMMAND ${compile} -fno-exceptions -c ${CMAKE_CURRENT_SOURCE_DIR}/programs/faults.cpp -o ${faults}
    DEPENDS programs/runner.cpp programs/faults.cpp programs/faults.hpp programs/channel.hpp programs/protocol.hpp
    VERBATIM)
  set(caller ${CMAKE_BINARY_DIR}/${CONVFUZZ_PRIVATE}/convfuzz-caller-${arch}.o)
  set(from ${CMAKE_CURRENT_SOURCE_DIR}/programs/caller)
  add_custom_command(OUTPUT ${caller}
    COMMAND ${compile} -fno-exceptions -fno-threadsafe-statics -r ${from}/serve.cpp ${from}/explore.cpp -o ${caller}
    DEPENDS ${from}/serve.cpp ${from}/explore.cpp ${from}/serving.hpp ${from}/messages.hpp programs/faults.hpp
      programs/protocol.hpp ../ir/whole/hooks.hpp ../ir/calls/places.hpp
    VERBATIM)
  set(prober ${CMAKE_BINARY_DIR}/${CONVFUZZ_PRIVATE}/convfuzz-prober-${arch})
  add_custom_command(OUTPUT ${prober}
    COMMAND ${compile} -s -static -no-pie ${CMAKE_CURRENT_SOURCE_DIR}/intrinsics/programs/prober.cpp -o ${prober}
    DEPENDS intrinsics/programs/prober.cpp intrinsics/protocol.hpp
    VERBATIM)
  install(PROGRAMS ${prober} DESTINATION ${CONVFUZZ_PRIVATE})
  add_custom_target(runner-${arch} DEPENDS ${runner} ${caller} ${prober})
  add_dependencies(toolchains runner-${arch})
  install(PROGRAMS ${runner} DESTINATION ${CONVFUZZ_PRIVATE})
  install(FILES ${faults} ${caller} DESTINATION ${CONVFUZZ_PRIVATE})
endforeach()
