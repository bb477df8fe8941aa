/// The release. The build reads it from here.
#pragma once

namespace longtau {

inline constexpr const char* version = "1.2.0";

}  // namespace longtau
