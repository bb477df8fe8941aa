#include "report/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/command.hpp"
#include "cli/log.hpp"
#include "cli/progress.hpp"
#include "cli/viewing.hpp"
#include "core/lists.hpp"
#include "longtau/error.hpp"
#include "sweep/output.hpp"

namespace longtau::cli {
namespace {

namespace fs = std::filesystem;

report::Guide parse_guide(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos)
    throw InputError(fmt::format("--draw is '{}'; expected DATASET[:LABEL]=FORMULA", text));
  const std::size_t colon = std::min(text.find(':'), equals);
  const std::string formula = text.substr(equals + 1);
  return {text.substr(0, colon), colon < equals ? text.substr(colon + 1, equals - colon - 1) : formula, formula};
}

int run(const Arguments& arguments, const Catalogue& catalogue) {
  const std::vector<std::string>& paths = arguments.all("results");
  std::vector<report::Source> sources;
  for (const fs::path path : paths) {
    const bool twin = std::ranges::count(paths, path.stem(), [](const fs::path& other) { return other.stem(); }) > 1;
    sources.push_back(
        {(twin ? path.parent_path().filename() / path.stem() : path.stem()).string(), result_to_view(path, catalogue)});
  }
  const std::string output = arguments.text("output", fs::path(paths.front()).replace_extension(".html"));
  const Destination target{output, text_kind("page", report::page_signature), paths, true};
  check_output(target);
  const report::Report page = report::make_report(sources, mapped(arguments.all("draw"), parse_guide));
  write_output(target, page.html);
  if (arguments.has("figures")) {
    const fs::path folder = arguments.text("figures");
    fs::create_directories(folder);
    for (const report::Picture& picture : page.pictures) {
      write_output({folder / picture.name, text_kind("figure", report::picture_signature), paths, true}, picture.svg);
    }
  }
  log_info(fmt::format("wrote {} with {}", output, counted(page.pictures.size(), "figure")));
  return exit_done;
}

}  // namespace

Command report_command() {
  return {
      "report",
      "Draw results on one self-contained HTML page",
      {{.name = "results",
        .value = "OUT.h5",
        .help = "result files; a lone series is also drawn over the others",
        .required = true,
        .repeated = true},
       {.name = "--output", .value = "OUT.html", .help = "the page; by default beside the first result", .letter = 'o'},
       {.name = "--figures", .value = "FOLDER", .help = "also save each figure there as an SVG file"},
       {.name = "--draw",
        .value = "DATASET[:LABEL]=FORMULA",
        .help = "draw a formula in x with a curve or a scalar, as in psd_power=1/x",
        .repeated = true}},
      run};
}

}  // namespace longtau::cli
