#include "report/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <set>
#include <utility>

namespace longtau::report {
namespace {

constexpr std::string_view ellipsis = "…";

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) != 0x80; }

/// The bytes that the first `count` characters take.
std::size_t bytes_of(std::string_view text, std::size_t count) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (starts_character(text[i]) && count-- == 0) return i;
  }
  return text.size();
}

bool is_in_word(char byte) {
  const auto c = static_cast<unsigned char>(byte);
  return c > 0x7f || std::isalnum(c) != 0 || c == '.';
}

/// Keeps as much of them as fits in `most` characters, and whole words and numbers: "…5" would not be read as 0.25.
std::vector<std::string> without_shared_ends(std::vector<std::string> labels, std::size_t most) {
  const std::string first = labels.front();
  std::size_t head = first.size(), tail = first.size(), longest = 0;
  for (const std::string& label : labels)
    head = std::min<std::size_t>(head, std::ranges::mismatch(first, label).in1 - first.begin());
  for (const std::string& label : labels) {
    const auto shared = std::mismatch(first.rbegin(), first.rend(), label.rbegin(), label.rend()).first;
    tail = std::min({tail, static_cast<std::size_t>(shared - first.rbegin()), label.size() - head});
    longest = std::max(longest, label.size());
  }
  const auto word_before = [&](std::size_t end) {
    while (end > 0 && is_in_word(first[end - 1])) --end;
    return end;
  };
  const auto word_after = [&](std::size_t rest) {
    while (rest > 0 && is_in_word(first[first.size() - rest])) --rest;
    return rest;
  };
  const auto fits = [&](std::size_t front, std::size_t back) { return longest - front - back + 2 <= most; };
  head = word_before(head);
  tail = word_after(tail);
  for (std::size_t cut = SIZE_MAX; std::exchange(cut, head + tail) != head + tail;) {
    if (tail > 0 && fits(head, word_after(tail - 1))) tail = word_after(tail - 1);
    if (head > 0 && fits(word_before(head - 1), tail)) head = word_before(head - 1);
  }
  for (std::string& label : labels) {
    if (tail > 0) label.replace(label.size() - tail, tail, ellipsis);
    if (head > 0) label.replace(0, head, ellipsis);
  }
  return labels;
}

}  // namespace

std::string escape(std::string_view text) {
  std::string out;
  for (const char c : text) {
    if (std::string_view("<>&\"'").find(c) != std::string_view::npos) {
      out += fmt::format("&#{};", static_cast<int>(c));
    } else {
      out += static_cast<unsigned char>(c) < ' ' && c != '\n' ? ' ' : c;
    }
  }
  return out;
}

std::string elided(std::string_view text, std::size_t most) {
  const std::size_t width = width_of(text), head = (most - 1) / 2;
  if (width <= most) return std::string(text);
  return fmt::format("{}{}{}", text.substr(0, bytes_of(text, head)), ellipsis,
                     text.substr(bytes_of(text, width - (most - 1 - head))));
}

std::vector<std::string> wrapped(std::string_view text, std::size_t most) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::size_t full = bytes_of(text, most);
    const std::size_t space = full < text.size() ? text.rfind(' ', full) : std::string_view::npos;
    const bool at_space = space != std::string_view::npos && space > full / 3;
    lines.emplace_back(text.substr(0, at_space ? space : full));
    text.remove_prefix(at_space ? space + 1 : full);
  }
  return lines;
}

std::vector<std::string> shortened(std::vector<std::string> labels, std::size_t most) {
  if (std::ranges::all_of(labels, [&](const std::string& label) { return width_of(label) <= most; })) return labels;
  std::vector<std::string> cut = labels.size() > 1 ? without_shared_ends(labels, most) : labels;
  for (std::string& label : cut) label = elided(label, most);
  const auto different = [](const std::vector<std::string>& all) { return std::set(all.begin(), all.end()).size(); };
  return different(cut) == different(labels) ? cut : labels;
}

}  // namespace longtau::report
