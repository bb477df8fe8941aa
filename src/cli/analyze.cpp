// Writes the experiment that suits a measured series, and runs it like any other.
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "analyze/choose.hpp"
#include "analyze/summary.hpp"
#include "cli/command.hpp"
#include "cli/progress.hpp"
#include "core/replace.hpp"
#include "sweep/sweep.hpp"
#include "yaml/yaml.hpp"

namespace longtau::cli {
namespace {

namespace fs = std::filesystem;

/// Options that are parameters of the model, with '-' for '_'.
const std::vector<Option> model_options = {
    {"--column", "C", "The column by name or number, or the dataset; needed only where several could be meant"},
    {"--column-2", "C", "A second column, to be cross-correlated with the first"},
    {.name = "--kind",
     .value = "K",
     .help = "What the column holds: a noise (series), a walk, its increments, or the times, intervals or counts of "
             "events; by default a noise or a walk, as it looks",
     .choices = {"series", "walk", "increments", "times", "intervals", "counts"}},
    {"--dt", "X", "Time between samples; by default the step of the time column, or 1"},
    {"--window", "X", "Time in which events are counted; by default about the mean interval"},
    {"--time", "C", "The column of times, or none to take the rows as they come; found by default"},
    {"--missing", "WORDS", "Further marks of a missing value, such as --missing=-999; blank stands for an empty row"},
    {.name = "--decimal", .value = "MARK", .help = "The decimal mark", .choices = {"auto", "point", "comma"}},
    {.name = "--dates",
     .value = "ORDER",
     .help = "How to read 01/02/2024; unix reads numbers as seconds, or their fractions, from 1970",
     .choices = {"auto", "day_first", "month_first", "year_first", "unix"}},
    {.name = "--direction",
     .value = "WAY",
     .help = "Whether the time column counts forward, or backward as ages do",
     .choices = {"auto", "forward", "backward"}},
    {"--time-unit", "UNIT",
     "The unit in which dates are counted, such as s, day or year; by default one that suits them"},
    {"--split", "C", "Analyse each series that this column tells apart"},
    {"--group", "C", "Pool the series that this column tells apart; none if the rows are one series"},
    {"--lines", "A-B", "Read only these lines of the file, such as 4-303 or 306-"},
};

Value where_from(const Arguments& arguments) {
  Value where = Value::map();
  for (const std::string& condition : arguments.all("where")) {
    const std::size_t sign = condition.find('=');
    if (sign == 0 || sign == std::string::npos) {
      throw InputError(fmt::format("--where is '{}'; expected COLUMN=VALUE, as in station=Oslo", condition));
    }
    // Not through set(), since the name of a column may hold dots.
    const std::string column = condition.substr(0, sign);
    if (std::ranges::count(where.items, column, &Value::key) > 0) {
      throw InputError(fmt::format("--where names the column '{}' twice, but a row has only one value in it", column));
    }
    where.items.emplace_back(condition.substr(sign + 1)).key = column;
  }
  std::ranges::sort(where.items, {}, &Value::key);
  return where;
}

Value model_from(const Arguments& arguments) {
  Value model = Value::map({{"type", "data"}, {"file", arguments.all("data").front()}});
  for (const Option& option : model_options) {
    std::string name = option.name.substr(2);
    if (!arguments.has(name)) continue;
    const std::string text = arguments.text(name);
    std::ranges::replace(name, '-', '_');
    model.set(name, text);
  }
  if (arguments.has("where")) model.set("where", where_from(arguments));
  return model;
}

/// Each is NAME, NAME=VALUE, or a step or a list of them in YAML.
Value prepare_from(const Arguments& arguments) {
  Value steps = Value::list({});
  for (const std::string& text : arguments.all("prepare")) {
    const std::size_t sign = text.find_first_of("=:[{");
    const bool named = sign != std::string::npos && (text[sign] == '=' || text[sign] == ':');
    const std::string rest = named ? text.substr(std::min(text.find_first_not_of(' ', sign + 1), text.size())) : text;
    std::vector<Problem> problems;
    const Value settings = rest.find_first_of("[{") == 0 ? parse_yaml(rest, "--prepare", problems) : Value(rest);
    if (!problems.empty()) throw InputError(std::move(problems));
    steps.items.push_back(named ? Value::map({{text.substr(0, sign), settings}}) : settings);
  }
  return steps.items.empty() ? Value() : steps;
}

/// "A,B", also in brackets.
std::vector<Value> pair_from(std::string text) {
  std::erase_if(text, [](char c) { return c == '[' || c == ']' || c == ' '; });
  const std::size_t comma = text.find(',');
  if (comma == std::string::npos) return {text};
  return {text.substr(0, comma), text.substr(comma + 1)};
}

std::string title_from(const Arguments& arguments) {
  std::string title = arguments.all("data").front() == "-"
                          ? "standard input"
                          : fs::path(arguments.all("data").front()).filename().string();
  if (arguments.all("data").size() > 1) title += fmt::format(" and {} more", arguments.all("data").size() - 1);
  if (arguments.has("column")) title += ", column " + arguments.text("column");
  for (const std::string& condition : arguments.all("where")) title += ", " + condition;
  return title;
}

/// The series that is analysed, as seen from the folder of the output. Empty for a pipe, which cannot be read again.
std::string subject_of(const Arguments& arguments, const std::string& output) {
  const std::string data = arguments.all("data").front();
  std::error_code ignored;
  if (data == "-" || data.starts_with("/dev/") || !fs::is_regular_file(data, ignored)) return {};
  const fs::path folder = fs::absolute(link_target(output)).parent_path();
  const Value model = model_from(arguments);
  Value subject = Value::map({{"file", fs::proximate(data, folder, ignored).string()}});
  for (const char* key : {"column", "where", "split", "group", "lines"}) {
    if (const Value* value = model.find(key)) subject.set(key, *value);
  }
  for (const std::string& other : std::span(arguments.all("data")).subspan(1))
    subject.items.emplace_back(fs::proximate(other, folder, ignored).string()).key = "also";
  return to_yaml(subject);
}

std::string choose_output(const Arguments& arguments) {
  if (arguments.has("output")) {
    if (arguments.text("output").empty()) throw InputError("--output is empty; expected the name of a file");
    return arguments.text("output");
  }
  const std::string data = arguments.all("data").front();
  const std::string stem = data == "-" ? "stdin" : fs::path(data).stem().string();
  for (int copy = 1;; ++copy) {
    std::string output = copy == 1 ? stem + ".h5" : fmt::format("{}-{}.h5", stem, copy);
    if (may_redo(output, subject_of(arguments, output))) return output;
  }
}

int analyze(const Arguments& arguments, const Catalogue& catalogue) {
  const std::string output = arguments.has("experiment") ? "" : choose_output(arguments);
  AnalyzeRequest request{.title = title_from(arguments),
                         .model = model_from(arguments),
                         .prepare = prepare_from(arguments),
                         .choose = !arguments.has("raw")};
  if (arguments.all("data").size() > 1) request.files = arguments.all("data");
  if (arguments.has("order")) request.dfa.set("order", arguments.text("order"));
  if (arguments.has("fit")) request.dfa.set("fit", Value::list(pair_from(arguments.text("fit"))));
  if (arguments.has("sliding")) {
    const std::vector<Value> parts = pair_from(arguments.text("sliding"));
    request.sliding.set("length", parts.front());
    if (parts.size() > 1) request.sliding.set("step", parts.back());
  }
  const ExperimentSource source = ExperimentSource::from_value(choose_experiment(request, catalogue));
  if (arguments.has("experiment")) {
    print(source.text);
    return exit_done;
  }

  SweepOptions options;
  options.threads = arguments.integer("threads", closed(1, 4096)).value_or(0);
  options.overwrite = arguments.has("overwrite");
  options.subject = subject_of(arguments, output);
  options.command = arguments.command_line();
  const Result result = [&] {
    const ProgressDisplay display(options);
    return run_sweep(source, catalogue, output, options).result;
  }();
  print(fmt::format("{}\nThe result is in {}; 'longtau report' draws it.\n", summary_of(result), output));
  return has_exponent(result) ? exit_done : exit_failed;
}

}  // namespace

Command analyze_command() {
  std::vector<Option> options{
      {.name = "data",
       .value = "DATA",
       .help = "A text table, a netCDF, HDF5 or .npy file, or - for standard input; or several files",
       .required = true,
       .repeated = true}};
  options.insert(options.end(), model_options.begin(), model_options.end());
  options.push_back({.name = "--where",
                     .value = "COLUMN=VALUE",
                     .help = "Read only the rows in which this column has this value",
                     .repeated = true});
  options.insert(options.end(),
                 {Option{.name = "--prepare",
                         .value = "STEP",
                         .help = "A step of your own, as in outliers or 'formula=log(x)'; nothing is then chosen",
                         .repeated = true},
                  {"--raw", "", "Choose neither the kind nor any step, and take the series as it is"},
                  {"--sliding", "LENGTH[,STEP]", "Analyse windows of this length, in samples or as in 10y"},
                  {"--order", "N", "The order of DFA"},
                  {"--fit", "FROM,TO", "The scales on which DFA is fitted"},
                  {"--threads", "N", "By default every core allowed"}});
  options.push_back({"--output", "OUT.h5", "The result; by default named after the data, in the current folder", 'o'});
  options.push_back({"--overwrite", "", "Discard another result that the output holds"});
  options.push_back({"--experiment", "", "Print the equivalent experiment instead of running it"});
  return {"analyze", "Run the analyses that suit a measured series", std::move(options), analyze};
}

}  // namespace longtau::cli
