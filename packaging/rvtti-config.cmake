# find_package(rvtti) defines the target rvtti::rvtti.
cmake_policy(VERSION 3.19...3.25)
include("${CMAKE_CURRENT_LIST_DIR}/rvtti-target.cmake")
# The real directory, because /lib may be a link to /usr/lib.
file(REAL_PATH "${CMAKE_CURRENT_LIST_DIR}" rvtti_real_dir)
rvtti_add_target("${rvtti_real_dir}/../../../bin/rvtti" rvtti_NOT_FOUND_MESSAGE)
if(rvtti_NOT_FOUND_MESSAGE)
  set(rvtti_FOUND FALSE)
endif()
