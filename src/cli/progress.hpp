/// Tells the user how a sweep is going: with a bar on a terminal, and otherwise with an occasional line in the log.
#pragma once

#include <string>

#include "sweep/sweep.hpp"

namespace longtau::cli {

class ProgressDisplay {
 public:
  /// Sets the callbacks of `options`, which must not be used after the display is gone.
  explicit ProgressDisplay(SweepOptions& options);
  ~ProgressDisplay();
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;

 private:
  void show(const Progress& progress);
  void clear_bar();

  bool terminal_;
  bool begun_ = false;
  bool bar_shown_ = false;
  double next_line_ = 0;
};

/// Such as "3.2 s" or "1 h 05 min".
std::string time_text(double seconds);
/// Such as "1 point" or "3 points".
std::string counted(std::uint64_t count, const std::string& noun);

}  // namespace longtau::cli
