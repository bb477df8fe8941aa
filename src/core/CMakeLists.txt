pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
longtau_layer(core USES formula LINKS PkgConfig::xxhash)
