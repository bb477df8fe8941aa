/// Keeps two runs from working on one output.
#pragma once

#include <optional>
#include <string>

namespace longtau {

/// A lock on the file `output` + ".lock". The kernel drops it when its holder dies, so a file left behind means
/// nothing.
class OutputLock {
 public:
  /// Throws InputError if another run holds it.
  explicit OutputLock(const std::string& output);
  ~OutputLock();
  OutputLock(const OutputLock&) = delete;
  OutputLock& operator=(const OutputLock&) = delete;

  /// Who holds it now, such as "process 12 on node3". Asking does not get in the way of a run that is starting.
  static std::optional<std::string> holder(const std::string& output);

 private:
  std::string path_;
  int descriptor_ = -1;
};

}  // namespace longtau
