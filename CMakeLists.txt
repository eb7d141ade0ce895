# For FetchContent and add_subdirectory: builds rvtti for the project's clang while configuring, so
# that it is there before the first compile, and defines rvtti::rvtti. See docs/build-systems.md.
cmake_minimum_required(VERSION 3.19)
project(rvtti LANGUAGES C)

if(NOT CMAKE_C_COMPILER_ID STREQUAL "Clang")
  message(FATAL_ERROR "rvtti needs clang, but the C compiler is ${CMAKE_C_COMPILER}")
endif()
execute_process(COMMAND "${CMAKE_C_COMPILER}" -print-prog-name=llvm-config
  OUTPUT_VARIABLE llvm_config OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_program(RVTTI_CARGO cargo REQUIRED)
set(RVTTI_TARGET_DIR "${PROJECT_BINARY_DIR}/target" CACHE PATH "Where cargo builds rvtti")

message(STATUS "Building rvtti with ${llvm_config}")
# The project's own flags are for its code and its target, not for the plugin.
execute_process(
  COMMAND "${CMAKE_COMMAND}" -E env --unset=CFLAGS --unset=CXXFLAGS --unset=CARGO_BUILD_TARGET
    "LLVM_CONFIG=${llvm_config}" "${RVTTI_CARGO}" build --quiet --release --locked
    --package rvtti --package rvtti-cli --target-dir "${RVTTI_TARGET_DIR}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" COMMAND_ERROR_IS_FATAL ANY)

include(packaging/rvtti-target.cmake)
rvtti_add_target("${RVTTI_TARGET_DIR}/release/rvtti" failure)
if(failure)
  message(FATAL_ERROR "${failure}")
endif()
