/// Learns what an analysis reports by running it on a short series, since only its code knows.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "engine/point.hpp"

namespace longtau {

class Prober {
 public:
  struct Finding {
    Record record;
    /// False if the settings had to be dropped to suit the short series, so that quantities may be lacking.
    bool complete = true;
  };

  explicit Prober(const Catalogue& catalogue) : catalogue_(catalogue) {}

  /// What `analysis`, or "model", reports at a point. Nothing if that cannot be learnt in a moment.
  const std::optional<Finding>& probe(const PointSpec& spec, const std::string& analysis);

 private:
  const Catalogue& catalogue_;
  std::map<std::string, std::optional<Finding>> findings_;
};

}  // namespace longtau
