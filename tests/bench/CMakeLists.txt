# run.py builds these programs itself. This target only tells clang-tidy how they are compiled.
file(GLOB program_files CONFIGURE_DEPENDS programs/*.c)
if(CMAKE_CXX_COMPILER)
  list(APPEND program_files programs/simdjson.cpp)
endif()
add_library(bench_programs OBJECT EXCLUDE_FROM_ALL ${program_files})
set_target_properties(bench_programs PROPERTIES CXX_STANDARD 17)
target_include_directories(bench_programs PRIVATE ${PROJECT_SOURCE_DIR}/include)
