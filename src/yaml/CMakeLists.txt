find_package(yaml-cpp REQUIRED)
# Where GNU libiconv is installed, as in conda, its header hides that of the C library.
find_library(Iconv_LIBRARY iconv)
if(Iconv_LIBRARY)
  set(Iconv_IS_BUILT_IN FALSE)
else()
  unset(Iconv_LIBRARY CACHE)
endif()
find_package(Iconv REQUIRED)
# The target has a namespace from release 0.8 on.
longtau_layer(yaml USES core LINKS $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp> Iconv::Iconv)
