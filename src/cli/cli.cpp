/// Turns the descriptions of the subcommands into a parser. No other file sees CLI11.
#include "longtau/cli.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstring>
#include <iostream>
#include <new>

#include "cli/command.hpp"
#include "cli/log.hpp"
#include "core/lists.hpp"
#include "core/text.hpp"
#include "longtau/error.hpp"
#include "longtau/version.hpp"

namespace longtau {
namespace cli {
namespace {

std::string shell_word(const std::string& word) {
  const auto plain = [](unsigned char c) { return std::isalnum(c) || std::strchr("+,-./:=@_", c); };
  if (!word.empty() && std::ranges::all_of(word, plain)) return word;
  return "'" + replaced(word, "'", "'\\''") + "'";
}

void declare(CLI::App& parser, const Option& option) {
  const std::string names = option.letter ? std::string{'-', option.letter, ','} + option.name : option.name;
  if (option.value.empty()) {
    parser.add_flag(names, option.help)->disable_flag_override();
    return;
  }
  CLI::Option* added = parser.add_option(names)->description(option.help)->type_name(option.takes());
  added->required(option.required);
  if (option.repeated) added->expected(1, -1)->allow_extra_args(!option.name.starts_with('-'))->take_all();
  if (!option.choices.empty()) added->transform(CLI::IsMember(option.choices, CLI::ignore_case).description(""));
}

int dispatch(int argc, char** argv, const Catalogue& catalogue) {
  CLI::App app(std::string("longtau: ") + purpose, "longtau");
  app.set_version_flag("--version", std::string("longtau ") + version);
  app.require_subcommand(0, 1);
  app.footer(exit_statuses);
  const std::vector<Command> known = commands();
  const std::vector<std::string> names = mapped(known, &Command::name);
  for (const Command& command : known) {
    CLI::App* parser = app.add_subcommand(command.name, command.summary);
    for (const Option& option : command.options) declare(*parser, option);
  }
  if (argc > 1 && argv[1][0] != '-' && std::ranges::find(names, argv[1]) == names.end()) {
    throw InputError("unknown command " + shell_word(argv[1]) + suggestion(argv[1], names));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const std::string command = app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name() + " ";
    throw InputError(std::string(error.what()) + "; see 'longtau " + command + "--help'");
  }

  for (const Command& command : known) {
    const CLI::App* parser = app.get_subcommand(command.name);
    if (!parser->parsed()) continue;
    std::map<std::string, std::vector<std::string>> values;
    for (const Option& option : command.options) {
      auto& given = values[option.name.substr(option.name.find_first_not_of('-'))];
      given = parser->get_option(option.name)->results();
      if (!option.choices.empty()) std::ranges::transform(given, given.begin(), lowercase);
    }
    std::string line = shell_word(argv[0]);
    for (int i = 1; i < argc; ++i) line += " " + shell_word(argv[i]);
    return command.run(Arguments(std::move(values), std::move(line)), catalogue);
  }
  std::cerr << app.help();
  return exit_bad_input;
}

}  // namespace
}  // namespace cli

int run_cli(int argc, char** argv, const Catalogue& catalogue) {
  try {
    return cli::dispatch(argc, argv, catalogue);
  } catch (const InputError& error) {
    for (const Problem& problem : error.problems()) cli::log_error(to_string(problem));
    return cli::exit_bad_input;
  } catch (const std::bad_alloc&) {
    cli::log_error("out of memory");
  } catch (const std::exception& error) {
    cli::log_error(error.what());
  }
  return cli::exit_failed;
}

}  // namespace longtau
