#include "table/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/spirit/home/x3/auxiliary.hpp>
#include <boost/spirit/home/x3/char.hpp>
#include <boost/spirit/home/x3/core.hpp>
#include <boost/spirit/home/x3/operator.hpp>
#include <climits>

#include "table/cells.hpp"

namespace longtau::table {

Lines::Lines(std::istream& input, std::string name, LineRange range)
    : input_(input), name_(std::move(name)), range_(range), number_(range.first - 1) {}

Location Lines::at(std::uint64_t line) const {
  return {name_, static_cast<int>(std::min<std::uint64_t>(line, INT_MAX))};
}

/// Moves those of the bytes that lie in the range to the front, and returns their number.
std::size_t Lines::keep_range(char* bytes, std::size_t size) {
  if (line_read_ >= range_.first && range_.last == UINT64_MAX) return size;
  std::size_t kept = 0;
  for (const char c : std::string_view(bytes, size)) {
    if (line_read_ >= range_.first && line_read_ <= range_.last) bytes[kept++] = c;
    line_read_ += c == '\n' ? 1 : 0;
  }
  if (line_read_ > range_.last) input_.setstate(std::ios::failbit);
  return kept;
}

void Lines::refill() {
  constexpr std::size_t piece = 256 << 10;
  // The layout is judged from the first lines, so there must be enough of them however wide the table is.
  const std::ptrdiff_t wanted = started_ ? 1 : 64;
  std::copy(buffer_.data() + whole_, buffer_.data() + end_, buffer_.data());
  end_ -= whole_;
  begin_ = whole_ = 0;
  for (std::ptrdiff_t found = 0; found < wanted && input_ && end_ <= max_row;) {
    if (buffer_.size() <= end_ + piece) buffer_.resize(end_ + piece + 1);
    char* const fresh = buffer_.data() + end_;
    input_.read(fresh, piece);
    if (input_.bad()) throw InputError(at(0), "cannot be read");
    std::string_view bytes(fresh, static_cast<std::size_t>(input_.gcount()));
    if (!started_) {
      if (bytes.find('\0') != std::string_view::npos) {
        throw InputError(at(0), "is not UTF-8 text; unpack it if it is compressed, or save it as UTF-8 CSV");
      }
      if (bytes.starts_with("\xEF\xBB\xBF") && range_.first == 1) begin_ = 3;
      old_mac_ = bytes.substr(0, bytes.size() - 1).find('\n') == std::string_view::npos &&
                 bytes.substr(0, bytes.size() - 2).find('\r') != std::string_view::npos;
      started_ = true;
    }
    if (old_mac_) std::replace(fresh, fresh + bytes.size(), '\r', '\n');
    bytes = bytes.substr(0, keep_range(fresh, bytes.size()));
    if (const std::size_t last = bytes.rfind('\n'); last != std::string_view::npos) {
      whole_ = end_ + last + 1;
      found += wanted == 1 ? 1 : std::ranges::count(bytes, '\n');
    }
    end_ += bytes.size();
  }
  if (whole_ == 0 && end_ > max_row) {
    throw InputError(at(number_ + 1), fmt::format("the line is longer than {} MB", max_row >> 20));
  }
  if (!input_ && end_ > whole_) {
    buffer_[end_++] = '\n';
    whole_ = end_;
  }
}

std::string_view Lines::ahead() {
  if (begin_ == whole_) refill();
  return {buffer_.data() + begin_, whole_ - begin_};
}

void Lines::consume(std::size_t bytes, std::uint64_t lines) {
  begin_ += bytes;
  number_ += lines;
}

std::optional<std::string_view> Lines::next() {
  const std::string_view text = ahead();
  if (text.empty()) return std::nullopt;
  const std::size_t length = text.find('\n');
  consume(length + 1, 1);
  return text.substr(0, length);
}

bool is_comment(std::string_view line) {
  line = trimmed(line);
  if (!line.starts_with('#')) return line.starts_with('%') || line.starts_with("//") || line.starts_with("```");
  // A spreadsheet's error stands where a value should be, so skipping it would close a gap.
  constexpr std::string_view errors[] = {"#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"};
  return std::ranges::none_of(errors, [&](std::string_view error) { return line.starts_with(error); });
}

void Splitter::split(std::string_view line, Lines* lines) {
  quoted_ = line.find('"') != std::string_view::npos;
  quoted_ ? split_quoted(line, lines) : split_plain(line);
}

bool Splitter::blank() const {
  return std::ranges::all_of(cells_, &std::string_view::empty) && !(quoted_ && cells_.size() == 1);
}

void Splitter::split_plain(std::string_view line) {
  cells_.clear();
  for (std::size_t end = 0; end != std::string_view::npos; line.remove_prefix(end + 1)) {
    if (separator_ == blanks) line = trimmed(line);
    end = separator_ == blanks ? line.find_first_of(" \t") : line.find(separator_);
    cells_.push_back(trimmed(line.substr(0, end)));
  }
}

void Splitter::split_quoted(std::string_view line, Lines* lines) {
  namespace x3 = boost::spirit::x3;
  const auto keep = [this](const auto& context) { unquoted_ += x3::_attr(context); };
  const auto separator = x3::lit(separator_) | x3::lit(separator_ == blanks ? '\t' : separator_);
  const auto padding = *((x3::lit(' ') | '\t' | '\r') - separator);
  const auto closing = '"' >> padding >> &(separator | x3::eoi);
  const auto doubled = '"' >> x3::char_('"')[keep];
  const auto take = [&line](const auto& grammar) {
    auto next = line.begin();
    const bool matched = x3::parse(next, line.end(), grammar);
    if (matched) line = {next, line.end()};
    return matched;
  };

  unquoted_.clear();
  ends_.clear();
  const std::uint64_t first = lines != nullptr ? lines->number() : 0;
  do {
    if (separator_ == blanks && (line = trimmed(line)).empty()) break;
    if (take(padding >> '"')) {
      take(*(doubled | (!closing >> x3::char_[keep])));
      while (!take(closing) && lines != nullptr) {
        // A stray quote is an error on later lines, or an open one would swallow the rows up to the next.
        const auto more = line.empty() && unquoted_.size() <= Lines::max_row ? lines->next() : std::nullopt;
        if (!more)
          throw InputError(lines->at(first), "a quote opens on this line and is not closed at the end of a cell");
        line = *more;
        unquoted_ += '\n';
        take(*(doubled | (~x3::char_('"'))[keep]));
      }
    } else {
      take(*(!separator >> x3::char_[keep]));
    }
    ends_.push_back(unquoted_.size());
  } while (take(separator));
  if (ends_.empty()) ends_.push_back(0);
  cells_.clear();
  std::size_t begin = 0;
  for (const std::size_t end : ends_) {
    cells_.push_back(trimmed(std::string_view(unquoted_).substr(begin, end - begin)));
    begin = end;
  }
}

}  // namespace longtau::table
