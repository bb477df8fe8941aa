// The tree is built from the parser's events, since yaml-cpp's own tree hides repeated keys and the cost of aliases.
#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/mark.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <optional>
#include <sstream>
#include <unordered_map>

#include "core/text.hpp"
#include "yaml/yaml.hpp"

namespace longtau {
namespace {

class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(const std::string& file, std::vector<Problem>& problems) : file_(file), problems_(problems) {}

  Value take() { return std::exchange(root_, {}); }
  Location place(const YAML::Mark& mark) const { return {file_, mark.line + 1, mark.column + 1}; }

  void OnDocumentStart(const YAML::Mark&) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(begin(mark, {}), anchor); }
  void OnScalar(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor, const std::string& text) override {
    add(begin(mark, text), anchor);
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw InputError(place(mark), "an alias cannot stand inside its own anchor");
    add(begin(mark, found->second), YAML::NullAnchor);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value) override {
    open_.push_back({begin(mark, Value::list({})), anchor});
  }
  void OnMapStart(const YAML::Mark& mark, const std::string&, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value) override {
    open_.push_back({begin(mark, Value::map()), anchor});
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  /// A list or a map whose end has not come yet.
  struct Open {
    Value value;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::optional<Value> key;                    ///< waiting for its value
    std::unordered_map<std::string, int> lines;  ///< of the keys so far
    std::vector<Value> merged;                   ///< the entries of `<<` keys
  };

  /// Counts every copy before it is made.
  void count(const Value& value, std::size_t depth, const Location& where) {
    bytes_ += value.text.size() + value.key.size();
    if (depth > max_yaml_depth)
      throw InputError(where, fmt::format("values nest deeper than the limit of {}", max_yaml_depth));
    if (++values_ > max_yaml_values || bytes_ > max_yaml_expanded_bytes) {
      throw InputError(where,
                       fmt::format("with its aliases expanded, the file passes the limit of {} values or {} bytes",
                                   max_yaml_values, max_yaml_expanded_bytes));
    }
    for (const Value& item : value.items) count(item, depth + 1, where);
  }

  Value begin(const YAML::Mark& mark, const Value& content) {
    count(content, open_.size(), place(mark));
    Value value = content;
    value.where = place(mark);
    return value;
  }

  void close() {
    Open done = std::move(open_.back());
    open_.pop_back();
    for (Value& item : done.merged) {
      if (done.lines.emplace(item.key, item.where.line).second) done.value.items.push_back(std::move(item));
    }
    add(std::move(done.value), done.anchor);
  }

  void add(Value value, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      count(value, open_.size(), value.where);
      anchors_[anchor] = value;
    }
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (Open& parent = open_.back(); parent.value.type == Value::Type::list) {
      parent.value.items.push_back(std::move(value));
    } else if (!parent.key) {
      if (value.type > Value::Type::scalar) throw InputError(value.where, "a key cannot be a list or a map");
      parent.key = std::move(value);
    } else {
      value.key = to_string(*parent.key);
      value.where = parent.key->where;
      parent.key.reset();
      add_entry(parent, std::move(value));
    }
  }

  void add_entry(Open& map, Value entry) {
    if (entry.key == "<<") return merge(map, std::move(entry));
    const auto [first, fresh] = map.lines.emplace(entry.key, entry.where.line);
    if (fresh) return map.value.items.push_back(std::move(entry));
    problems_.push_back(
        {entry.where, fmt::format("repeated key '{}'; it is already on line {}", entry.key, first->second)});
  }

  void merge(Open& map, Value source) {
    if (source.type == Value::Type::list) {
      for (Value& item : source.items) merge(map, std::move(item));
    } else if (source.type == Value::Type::map) {
      std::ranges::move(source.items, std::back_inserter(map.merged));
    } else {
      problems_.push_back({source.where, "'<<' takes a map, or a list of maps"});
    }
  }

  const std::string& file_;
  std::vector<Problem>& problems_;
  Value root_;
  std::vector<Open> open_;
  std::unordered_map<YAML::anchor_t, Value> anchors_;
  std::size_t values_ = 0;
  std::size_t bytes_ = 0;
};

/// YAML ends a line at a lone carriage return too, which yaml-cpp does not know.
std::string with_line_feeds(std::string text) {
  for (std::size_t at = 0; (at = text.find('\r', at)) != std::string::npos; ++at) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  return text;
}

/// Refuses what editors and web pages slip in. yaml-cpp reads each in many ways, none of which names the cause.
void check_lines(const std::string& text, const std::string& file) {
  int number = 0;
  for (const std::string& line : lines_of(text)) {
    ++number;
    const std::size_t start = line.find_first_not_of(" \t\r");
    if (start == std::string::npos || line[start] == '#') continue;
    const std::string_view content = std::string_view(line).substr(start);
    const char* fault = nullptr;
    if (line.starts_with('\t')) fault = "is indented with a tab; YAML needs spaces";
    if (line.starts_with("```")) fault = "is a Markdown fence; take it out";
    if (content.starts_with("\u00A0") || content.substr(content.find(':') + 1).starts_with("\u00A0")) {
      fault = "has a no-break space, as in text copied from a web page; YAML needs a plain space";
    }
    if (fault != nullptr) throw InputError(Location{file, number, 1}, fmt::format("this line {}", fault));
  }
}

}  // namespace

Value parse_yaml(const std::string& text, const std::string& file, std::vector<Problem>& problems) {
  if (text.size() > max_yaml_bytes)
    throw InputError(Location{file}, fmt::format("is larger than {} bytes", max_yaml_bytes));
  std::istringstream input(with_line_feeds(text));
  check_lines(input.str(), file);
  TreeBuilder builder(file, problems);
  try {
    YAML::Parser parser(input);
    parser.HandleNextDocument(builder);
    Value tree = builder.take();
    // After a stray comma the parser reports empty documents for ever, so they are not read to the end.
    for (int extra = 0; parser.HandleNextDocument(builder); ++extra) {
      const Value more = builder.take();
      if (more.type != Value::Type::null || extra > 1) {
        throw InputError(more.where,
                         "the YAML document has ended, but the file goes on; check the indentation and any '---'");
      }
    }
    return tree;
  } catch (const YAML::Exception& error) {
    const char* hint =
        error.msg == YAML::ErrorMsg::MAP_VALUE ? "; check the indentation, and quote text that holds ': '" : "";
    throw InputError(builder.place(error.mark), "this is not valid YAML: " + error.msg + hint);
  }
}

}  // namespace longtau
