/// What one quantity is at every point, held compactly until the result is laid out.
#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

namespace longtau {

/// A text for each point. Each different one is held once.
class TextColumn {
 public:
  explicit TextColumn(std::size_t points) : points_(points) {}

  void set(std::size_t point, const std::string& text);
  /// The different texts that are not empty, sorted.
  std::vector<std::string> distinct() const;
  std::vector<std::string> all() const;

 private:
  std::size_t points_;
  std::vector<const std::string*> texts_;  ///< empty until one is set
  std::unordered_set<std::string> known_;
};

/// Some numbers for each point. Those equal to the first that were set are not held again.
class NumberColumn {
 public:
  explicit NumberColumn(std::size_t points) : points_(points) {}

  void set(std::size_t point, std::span<const double> values);
  std::size_t size(std::size_t point) const { return slices_.empty() ? 0 : slices_[point].size; }
  double at(std::size_t point, std::size_t index) const { return values_[slices_[point].start + index]; }
  std::size_t longest() const { return longest_; }
  /// Whether all points that have numbers have the same ones, which first() then returns.
  bool shared() const { return values_.size() == first_size_; }
  std::vector<double> first() const;

 private:
  struct Slice {
    std::size_t start = 0;
    std::size_t size = 0;
  };

  std::size_t points_;
  std::vector<Slice> slices_;  ///< empty until one is set
  std::deque<double> values_;
  std::size_t first_size_ = 0;
  std::size_t longest_ = 0;
};

}  // namespace longtau
