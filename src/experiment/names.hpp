/// The names of a result's datasets, no two of which may be the same.
#pragma once

#include <map>
#include <string>

#include "longtau/record.hpp"

namespace longtau {

class Experiment;

class DatasetNames {
 public:
  /// Begins with the axes.
  explicit DatasetNames(const Experiment& experiment);
  /// Takes the names that a quantity needs. Throws InputError if something else has one of them.
  void claim(const std::string& analysis, const Quantity& quantity);
  void claim(const std::string& name, const std::string& owner);

 private:
  std::string file_;
  std::map<std::string, std::string> owners_;
};

}  // namespace longtau
