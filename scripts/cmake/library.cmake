# longtau::longtau: every layer in one shared library, so that a project that uses it needs none of the libraries
# behind it at build time. The program links the layers statically instead.
add_library(longtau_library SHARED)
add_library(longtau::longtau ALIAS longtau_library)
get_property(layers GLOBAL PROPERTY longtau_layers)
foreach(layer ${layers})
  target_sources(longtau_library PRIVATE $<TARGET_OBJECTS:longtau_${layer}>)
endforeach()
# This adds no code, since all of it is there already, but brings the outside libraries.
target_link_libraries(longtau_library PRIVATE longtau_cli)
target_link_options(longtau_library PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
target_compile_features(longtau_library PUBLIC cxx_std_20)
target_include_directories(longtau_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(longtau_library PROPERTIES OUTPUT_NAME longtau EXPORT_NAME longtau
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# longtau::program, for a project that fetches this one and wants to run it.
add_executable(longtau::program ALIAS longtau)
set_target_properties(longtau PROPERTIES EXPORT_NAME program)
