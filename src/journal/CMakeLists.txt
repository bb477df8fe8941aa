find_package(SQLite3 REQUIRED)
longtau_layer(journal USES core LINKS Threads::Threads
  $<IF:$<TARGET_EXISTS:SQLite3::SQLite3>,SQLite3::SQLite3,SQLite::SQLite3>)
