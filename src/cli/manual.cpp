// The pages that are generated from the descriptions of the commands and from the catalogue.
#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/json.hpp"
#include "core/lists.hpp"
#include "engine/descriptions.hpp"
#include "longtau/version.hpp"

namespace longtau::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

bool is_positional(const Option& option) { return !option.name.starts_with('-'); }

std::string spelling(const Option& option) {
  if (is_positional(option)) return option.takes();
  const std::string letter = option.letter != 0 ? fmt::format("-{}, ", option.letter) : "";
  return letter + option.name + (option.value.empty() ? "" : " " + option.takes());
}

std::string usage(const Command& command) {
  std::string text = "longtau " + command.name;
  for (Option option : command.options) {
    option.letter = 0;
    text += (option.required ? " " + spelling(option) : " [" + spelling(option) + "]") + (option.repeated ? "..." : "");
  }
  return text;
}

std::string escaped(const std::string& text, std::string_view special) {
  std::string result;
  for (const char c : text)
    result += special.find(c) == std::string_view::npos ? std::string(1, c) : std::string{'\\', c};
  return result;
}

/// The first column is code.
std::string markdown_table(const Rows& rows) {
  if (rows.size() < 2) return "";
  std::string text = fmt::format("\n| {} |\n|", fmt::join(rows.front(), " | "));
  for (std::size_t i = 0; i < rows.front().size(); ++i) text += "---|";
  for (const auto& row : std::span(rows).subspan(1)) {
    text += "\n| `" + escaped(row.front(), "|") + "` |";
    for (const std::string& cell : std::span(row).subspan(1)) text += " " + escaped(cell, "|*<") + " |";
  }
  return text + "\n";
}

std::string reference(const Catalogue& catalogue) {
  std::string text =
      "# Reference\n\nEvery command, model, step and analysis. `scripts/generate` writes this page from the "
      "descriptions "
      "that "
      "the program\nvalidates with. [experiments.md](experiments.md) explains how they go together.\n\n## Commands\n\n";
  text += std::string(exit_statuses) + "\n";
  for (const Command& command : commands()) {
    Rows rows{{"argument", "meaning"}};
    for (const Option& option : command.options) rows.push_back({spelling(option), option.help});
    text += fmt::format("\n### longtau {}\n\n{}.\n\n`{}`\n{}", command.name, command.summary, usage(command),
                        markdown_table(rows));
  }
  const auto add = [&](const std::vector<Described>& entries) {
    for (const Described& entry : entries) {
      text += fmt::format("\n### {}\n\n{}\n{}", entry.name, escaped(entry.summary, "*<"),
                          markdown_table(parameter_rows(entry.fields)) + markdown_table(output_rows(entry.outputs)));
    }
  };
  text += "\n## Models\n";
  add(describe_models(catalogue));
  text += "\n## Steps\n\nThe steps of `prepare`. A lone value after a step's name is its first parameter.\n";
  add(describe_steps(catalogue));
  text +=
      "\n## Analyses\n\nEvery analysis takes a `prepare` list and these parameters besides its own. An output is "
      "stored as\n`<analysis>_<output>`.\n" +
      markdown_table(parameter_rows(describe_common().fields));
  add(describe_analyses(catalogue, false));
  return text;
}

std::string man_page(const Catalogue& catalogue) {
  const auto line = [](const std::string& text) { return "\\&" + escaped(text, "\\-") + "\n"; };
  std::string text =
      fmt::format(".TH LONGTAU 1 \"\" \"longtau {}\"\n.SH NAME\nlongtau \\- {}\n.SH SYNOPSIS\n", version, purpose);
  for (const Command& command : commands()) text += line(usage(command)) + ".br\n";
  text += ".SH COMMANDS\n";
  for (const Command& command : commands()) {
    text += ".SS " + command.name + "\n" + line(command.summary + ".");
    for (const Option& option : command.options) text += ".TP\n.B " + line(spelling(option)) + line(option.help);
  }
  const auto add = [&](const char* heading, const std::vector<Described>& entries) {
    text += fmt::format(".SH {}\n", heading);
    for (const Described& entry : entries) text += ".TP\n.B " + line(entry.name) + line(entry.summary);
  };
  add("MODELS", describe_models(catalogue));
  add("STEPS", describe_steps(catalogue));
  add("ANALYSES", describe_analyses(catalogue, false));
  return text + ".SH EXIT STATUS\n" + line(exit_statuses) + ".SH SEE ALSO\n.BR mpirun (1).\n" +
         line(
             "'longtau list NAME' gives parameters. The guides are in share/doc/longtau, and examples in "
             "share/longtau/experiments, under the prefix of the installation.");
}

std::string completion(const Catalogue& catalogue) {
  std::string cases;
  for (const Command& command : commands()) {
    std::string flags = "--help";
    std::vector<std::string> words;
    for (const Option& option : command.options) {
      if (is_positional(option)) {
        words.insert(words.end(), option.choices.begin(), option.choices.end());
        continue;
      }
      flags += " " + option.name;
      if (option.choices.empty()) continue;
      cases += fmt::format("    *:{}:{}:*) words='{}' ;;\n", command.name, option.name, fmt::join(option.choices, " "));
    }
    if (command.name == "list") {
      for (const ModelEntry& entry : catalogue.models) words.push_back(entry.name);
      for (const StepEntry& entry : catalogue.steps) words.push_back(entry.name);
      for (const AnalysisEntry& entry : catalogue.analyses) words.push_back(entry.name);
    }
    cases += fmt::format("    *:{}:*:-*) words='{}' ;;\n", command.name, flags);
    if (!words.empty()) cases += fmt::format("    2:{}:*) words='{}' ;;\n", command.name, fmt::join(words, " "));
  }
  return fmt::format(R"(# shellcheck shell=bash
# Bash completion for longtau, written by 'longtau manual completion'. Where no word fits, bash offers files.
_longtau() {{
  local words=
  case "$COMP_CWORD:${{COMP_WORDS[1]}}:$3:$2" in
    1:*) words='{} --help --version' ;;
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _longtau longtau
)",
                     fmt::join(mapped(commands(), &Command::name), " "), cases);
}

int manual(const Arguments& arguments, const Catalogue& catalogue) {
  const std::map<std::string, std::string (*)(const Catalogue&)> pages{
      {"reference", reference}, {"schema", experiment_schema}, {"man", man_page}, {"completion", completion}};
  print(pages.at(arguments.text("page"))(catalogue));
  return exit_done;
}

}  // namespace

Command manual_command() {
  return {"manual",
          "Print the reference, the JSON Schema for experiments, the man page or the bash completion",
          {{.name = "page",
            .value = "PAGE",
            .help = "What to print",
            .required = true,
            .choices = {"reference", "schema", "man", "completion"}}},
          manual};
}

}  // namespace longtau::cli
