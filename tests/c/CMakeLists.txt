# The C and C++ tests, built against an unpacked SDK. `scripts/test.py c` runs them.

cmake_minimum_required(VERSION 3.21)
project(springchain_tests C CXX)
enable_testing()

find_package(springchain REQUIRED)
find_package(Python3 REQUIRED)
find_package(Threads REQUIRED)
get_target_property(SDK_INCLUDE springchain::shared INTERFACE_INCLUDE_DIRECTORIES)

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
# Warnings in the SDK's headers must show.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
if(MSVC)
  add_compile_options(/W3 /WX /D_CRT_SECURE_NO_WARNINGS)
else()
  add_compile_options(-Wall -Wextra -Wshadow -Werror -pedantic)
  link_libraries(m)
endif()
add_compile_definitions(SDK_VERSION="${springchain_VERSION}")
include_directories(.)

function(add_program name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE springchain::shared)
  add_test(NAME ${name} COMMAND ${name} ${ARGN})
endfunction()

add_program(building building.c)
add_program(solving solving.c)
add_program(request request.c)
add_program(skins skins.c)
add_program(errors errors.c)

add_custom_command(OUTPUT every_export.c
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/every_export.py
          ${SDK_INCLUDE}/springchain.h every_export.c
  DEPENDS every_export.py ${SDK_INCLUDE}/springchain.h)
add_program(every_export ${CMAKE_CURRENT_BINARY_DIR}/every_export.c)

add_program(wrapper wrapper.cpp)
if(NOT MSVC)
  add_program(wrapper_without_exceptions wrapper.cpp)
  target_compile_options(wrapper_without_exceptions PRIVATE -fno-exceptions -fno-rtti)
endif()

# A frozen program includes the header beside it. A copy elsewhere finds today's, and so does
# its C++.
file(GLOB releases RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/frozen frozen/*)
foreach(release ${releases})
  set(frozen ${CMAKE_CURRENT_SOURCE_DIR}/frozen/${release})
  set(copy ${CMAKE_CURRENT_BINARY_DIR}/recompiled_${release}.c)
  configure_file(${frozen}/program.c ${copy} COPYONLY)
  add_program(frozen_${release} ${frozen}/program.c ${frozen}/setup.json)
  add_program(recompiled_${release} ${copy} ${frozen}/setup.json)
  add_program(wrapper_${release} ${frozen}/cpp/wrapper.cpp)
endforeach()

# Every C and C++ block of the manuals is a whole program.
foreach(page c-api cpp)
  file(READ ../../docs/programmers/${page}.md text)
  set(number 0)
  while(text MATCHES "```(c|cpp)\n([^`]*)```(.*)")
    math(EXPR number "${number} + 1")
    set(text "${CMAKE_MATCH_3}")
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${page}-${number}.${CMAKE_MATCH_1})
    file(WRITE ${source} "${CMAKE_MATCH_2}")
    add_program(manual_${page}_${number} ${source})
  endwhile()
  if(number EQUAL 0)
    message(FATAL_ERROR "docs/programmers/${page}.md has no examples")
  endif()
endforeach()

if(UNIX)
  add_program(threads threads.c)
  target_link_libraries(threads PRIVATE Threads::Threads)
endif()

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  add_program(memory_cap memory_cap.c)
  add_program(rounds rounds.c 10)

  add_executable(unload unload.c)
  target_include_directories(unload PRIVATE ${SDK_INCLUDE})
  target_link_libraries(unload PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  foreach(linkage shared static)
    add_library(unload_${linkage} MODULE unload_module.c)
    target_link_libraries(unload_${linkage} PRIVATE springchain::${linkage})
    add_test(NAME unload_${linkage} COMMAND unload $<TARGET_FILE:unload_${linkage}>)
  endforeach()
endif()
