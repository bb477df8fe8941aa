#include <fmt/core.h>

#include "cli/command.hpp"
#include "core/lists.hpp"
#include "core/text.hpp"
#include "engine/descriptions.hpp"
#include "experiment/tables.hpp"

namespace longtau::cli {
namespace {

std::string overview(const char* heading, const std::vector<Described>& entries) {
  const auto row_of = [](const Described& entry) { return std::vector{"  " + entry.name, entry.summary}; };
  return fmt::format("{}\n{}\n", heading, aligned(mapped(entries, row_of)));
}

std::string details(const char* kind, const Described& entry) {
  std::string text = fmt::format("{} ({}): {}\n", entry.name, kind, entry.summary);
  const auto rows = parameter_rows(entry.fields);
  for (const auto& row : std::span(rows).subspan(1)) {
    const std::string fallback = row[1] == "-" ? "" : row[1] == "required" ? "; required" : "; default " + row[1];
    text += fmt::format("\n  {}: {}\n      {}{}\n", row[0], row[3], row[2], fallback);
  }
  return entry.outputs.empty() ? text : text + "\n" + aligned(output_rows(entry.outputs));
}

int list(const Arguments& arguments, const Catalogue& catalogue) {
  const std::vector<Described> models = describe_models(catalogue);
  const std::vector<Described> steps = describe_steps(catalogue);
  const std::vector<Described> analyses = describe_analyses(catalogue, true);
  if (!arguments.has("name")) {
    print(overview("Models", models) + overview("Steps of prepare", steps) + overview("Analyses", analyses) +
          "'longtau list NAME' gives the parameters, with their defaults and ranges, and the outputs.\n");
    return exit_done;
  }
  const std::string name = arguments.text("name");
  std::string text;
  std::vector<std::string> known;
  for (const auto& [kind, entries] :
       {std::pair("model", &models), std::pair("step", &steps), std::pair("analysis", &analyses)}) {
    for (const Described& entry : *entries) {
      known.push_back(entry.name);
      if (lowercase(entry.name) == lowercase(name)) text += details(kind, entry);
    }
  }
  if (text.empty())
    throw InputError(fmt::format("there is no model, step or analysis '{}'{}", name, suggestion(name, known)));
  print(text);
  return exit_done;
}

}  // namespace

Command list_command() {
  return {"list",
          "List the models, steps and analyses, or the parameters and outputs of one",
          {{"name", "NAME", "A model, a step or an analysis"}},
          list};
}

}  // namespace longtau::cli
