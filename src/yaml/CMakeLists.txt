find_package(yaml-cpp REQUIRED)
find_package(Iconv REQUIRED)
# The target has a namespace from release 0.8 on.
longtau_layer(yaml USES core LINKS $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp> Iconv::Iconv)
