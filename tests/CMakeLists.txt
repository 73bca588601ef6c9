# Tests are found by their place and name. A test of tests/KIND/NAME is called KIND/NAME.
find_package(Python3 3.9 COMPONENTS Interpreter)
pkg_check_modules(cmocka IMPORTED_TARGET cmocka)

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
endif()

# Runs a command as the test `name`, in a folder of the build tree. Status 77 skips it.
function(tracekit_add_test name)
  get_filename_component(kind ${name} DIRECTORY)
  set(folder ${PROJECT_BINARY_DIR}/tests/work/${name})
  file(MAKE_DIRECTORY ${folder})
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${folder})
  set(environment
    TRACEKIT_BUILD_DIR=${PROJECT_BINARY_DIR}
    TRACEKIT_SANITIZE=${TRACEKIT_SANITIZE}
    PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli
    PYTHONDONTWRITEBYTECODE=1)
  set_tests_properties(${name} PROPERTIES
    LABELS ${kind} TIMEOUT 300 SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
endfunction()

# Adds each test_NAME.py of tests/KIND. They can import tests/cli/harness.py.
function(tracekit_add_python_tests kind)
  file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${kind}/test_*.py)
  foreach(file IN LISTS files)
    get_filename_component(name ${file} NAME_WE)
    string(REGEX REPLACE "^test_" "" name ${name})
    if(Python3_FOUND)
      tracekit_add_test(${kind}/${name}
        ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tests/cli/harness.py ${file})
      # They take the longest, so they start first and the quick tests fill in at the end.
      set_tests_properties(${kind}/${name} PROPERTIES COST 10)
    endif()
  endforeach()
endfunction()

# Builds `file` as the target KIND_NAME and the program build/tests/KIND/NAME, and adds it as a test.
# Further arguments are libraries.
function(tracekit_add_program_test kind file)
  get_filename_component(name ${file} NAME_WE)
  string(REGEX REPLACE "^test_" "" name ${name})
  add_executable(${kind}_${name} ${file})
  set_target_properties(${kind}_${name} PROPERTIES CXX_STANDARD 17
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/${kind})
  target_compile_options(${kind}_${name} PRIVATE -Wall -Wextra)
  target_link_libraries(${kind}_${name} PRIVATE ${ARGN})
  tracekit_add_test(${kind}/${name} ${kind}_${name})
endfunction()

if(cmocka_FOUND)
  file(GLOB support_files CONFIGURE_DEPENDS unit/support/*.c)
  add_library(unit_support STATIC ${support_files})
  target_include_directories(unit_support PUBLIC unit ${PROJECT_SOURCE_DIR}/lib)
  target_compile_definitions(unit_support PUBLIC TESTDATA="${PROJECT_SOURCE_DIR}/testdata")
  # The tests' own code runs briefly, so it is compiled for the speed of the build.
  target_compile_options(unit_support PUBLIC -O1)
  target_link_libraries(unit_support PUBLIC
    tracekit_static PkgConfig::cmocka PkgConfig::tracekit_packages Threads::Threads m rt)

  file(GLOB unit_files CONFIGURE_DEPENDS unit/*.c)
  foreach(file IN LISTS unit_files)
    tracekit_add_program_test(unit ${file} unit_support)
  endforeach()
else()
  message(STATUS "No cmocka: the unit tests are left out")
endif()

# Examples see what a user sees. They run without arguments, in a folder that has testdata/.
file(GLOB example_files CONFIGURE_DEPENDS examples/*.c examples/*.cpp)
if(NOT CMAKE_CXX_COMPILER)
  list(FILTER example_files EXCLUDE REGEX "\\.cpp$")
endif()
foreach(file IN LISTS example_files)
  tracekit_add_program_test(examples ${file} tracekit Threads::Threads m)
  get_filename_component(name ${file} NAME_WE)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/testdata
       ${PROJECT_BINARY_DIR}/tests/work/examples/${name}/testdata SYMBOLIC)
endforeach()

if(NOT Python3_FOUND)
  message(STATUS "No Python: the tests of the commands are left out")
endif()
tracekit_add_python_tests(cli)
if(TRACEKIT_CORPUS_TESTS)
  tracekit_add_python_tests(corpus)
endif()

# A folder with needs of its own describes them itself, and can call the functions above.
file(GLOB folder_lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS folder_lists)
  get_filename_component(folder ${list} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
