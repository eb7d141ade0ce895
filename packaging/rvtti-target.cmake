# Defines rvtti::rvtti with the flags that `command` gives for the project's compilers, or else puts
# the reason into the variable that `failure` names.
function(rvtti_add_target command failure)
  set(${failure} "" PARENT_SCOPE)
  if(TARGET rvtti::rvtti)
    return()
  endif()

  set(RVTTI_PROFILE "" CACHE STRING "What rvtti's cost hooks answer: auto, model, stock or a file")
  set(RVTTI_PASSES "" CACHE STRING "rvtti's passes: all, none, a,b or -a,-b")
  option(RVTTI_LTO "Load rvtti into the linker even if CMake's flags show no LTO" OFF)
  set(settings "--profile=${RVTTI_PROFILE}" "--passes=${RVTTI_PASSES}")
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)

  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  list(FILTER languages INCLUDE REGEX "^(C|CXX)$")
  if(NOT languages)
    set(${failure} "rvtti is for C and C++: enable one of them first" PARENT_SCOPE)
    return()
  endif()
  set(compile_options "")
  set(link_options "")
  foreach(language IN LISTS languages)
    foreach(step compile link)
      execute_process(
        COMMAND "${command}" flags ${step} "--compiler=${CMAKE_${language}_COMPILER}" ${settings}
        WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}" OUTPUT_STRIP_TRAILING_WHITESPACE
        OUTPUT_VARIABLE ${step} ERROR_VARIABLE ${step}_error)
      string(REPLACE ">" "$<ANGLE-R>" ${step} "${${step}}")
    endforeach()
    if(NOT compile)
      set(${failure} "rvtti: ${compile_error}" PARENT_SCOPE)
      return()
    endif()
    list(APPEND compile_options "$<$<COMPILE_LANGUAGE:${language}>:SHELL:${compile}>")

    # The link flags select lld, so a link without LTO is spared them.
    set(property "$<TARGET_PROPERTY:INTERPROCEDURAL_OPTIMIZATION")
    set(has_lto "$<OR:$<BOOL:${property}>>,$<BOOL:${property}_$<UPPER_CASE:$<CONFIG>>>>>")
    if(RVTTI_LTO OR "${CMAKE_${language}_FLAGS} ${CMAKE_${language}_FLAGS_${type}}" MATCHES "-flto")
      set(has_lto 1)
    endif()
    if(link)
      list(APPEND link_options "$<$<AND:$<LINK_LANGUAGE:${language}>,${has_lto}>:SHELL:${link}>")
    else()
      message(STATUS "rvtti: LTO links will run without the plugin; `rvtti doctor` says why")
    endif()
  endforeach()

  # The flags hold a digest of these files, so everything is rebuilt when one of them changes.
  separate_arguments(files UNIX_COMMAND "${compile}")
  list(FILTER files INCLUDE REGEX "^-(fpass-plugin|rvtti-profile)=/")
  list(TRANSFORM files REPLACE "^-[a-z-]+=" "")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})

  add_library(rvtti::rvtti INTERFACE IMPORTED GLOBAL)
  set_target_properties(rvtti::rvtti PROPERTIES
    INTERFACE_COMPILE_OPTIONS "${compile_options}" INTERFACE_LINK_OPTIONS "${link_options}")
endfunction()
