# `cpack` in the build folder makes a .deb. Like `cmake --install`, it may be moved anywhere as a whole.
install(DIRECTORY docs/ DESTINATION share/doc/convfuzz/docs)
install(FILES README.md DESTINATION share/doc/convfuzz OPTIONAL)
# What the manual links to.
install(DIRECTORY corpus/c corpus/regressions corpus/seeds DESTINATION share/doc/convfuzz/corpus)
install(DIRECTORY fleet/github DESTINATION share/doc/convfuzz/fleet)
install(DIRECTORY fleet/ DESTINATION share/convfuzz/fleet USE_SOURCE_PERMISSIONS)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The convfuzz developers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "conv2d fuzzer for LLVM's x86 and aarch64 code generators")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Finds the convolution kernels that crash, hang or miscompile on the installed\nLLVM versions, and shrinks each to a reproducer of a few lines.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Any LLVM will do, even one from outside Debian, and without qemu foreign kernels are still compiled.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "llvm-22 | llvm-19 | llvm, qemu-user")
include(CPack)
