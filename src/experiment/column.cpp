#include "experiment/column.hpp"

#include <algorithm>
#include <bit>

namespace longtau {

void TextColumn::set(std::size_t point, const std::string& text) {
  if (text.empty()) return;
  texts_.resize(points_);
  texts_[point] = &*known_.insert(text).first;
}

std::vector<std::string> TextColumn::distinct() const {
  std::vector<std::string> texts(known_.begin(), known_.end());
  std::ranges::sort(texts);
  return texts;
}

std::vector<std::string> TextColumn::all() const {
  std::vector<std::string> texts(points_);
  for (std::size_t i = 0; i < texts_.size(); ++i) {
    if (texts_[i] != nullptr) texts[i] = *texts_[i];
  }
  return texts;
}

void NumberColumn::set(std::size_t point, std::span<const double> values) {
  if (values.empty()) return;
  slices_.resize(points_);
  const auto same_bits = [](double a, double b) {
    return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b);
  };
  const bool repeats =
      values.size() == first_size_ && std::equal(values.begin(), values.end(), values_.begin(), same_bits);
  slices_[point] = {repeats ? 0 : values_.size(), values.size()};
  if (values_.empty()) first_size_ = values.size();
  if (!repeats) values_.insert(values_.end(), values.begin(), values.end());
  longest_ = std::max(longest_, values.size());
}

std::vector<double> NumberColumn::first() const {
  return {values_.begin(), values_.begin() + static_cast<std::ptrdiff_t>(first_size_)};
}

}  // namespace longtau
