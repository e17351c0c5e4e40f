#include "kernel/shell.hpp"

#include <boost/spirit/home/x3.hpp>

#include "support/error.hpp"

namespace convfuzz {

std::vector<ShellCommand> split_commands(std::string_view line) {
  namespace x3 = boost::spirit::x3;
  using x3::char_, x3::lit;
  std::vector<ShellCommand> commands(1);
  std::string word, ignored;
  std::string* target = nullptr;
  const auto letter = [&](auto& context) { word += x3::_attr(context); };
  const auto redirect = [&](std::string ShellCommand::*member) {
    return [&, member](auto&) { target = member != nullptr ? &(commands.back().*member) : &ignored; };
  };
  const auto end_word = [&](auto&) {
    (target != nullptr ? *std::exchange(target, nullptr) : commands.back().words.emplace_back()) =
        std::exchange(word, {});
  };
  const auto end_command = [&](bool piped) { return [&, piped](auto&) { commands.push_back({.piped = piped}); }; };

  const auto single = '\'' >> *(~char_('\''))[letter] >> '\'';
  const auto twice = '"' >> *(('\\' >> char_("\"\\")[letter]) | (~char_('"'))[letter]) >> '"';
  const auto plain = ('\\' >> char_[letter]) | (~char_(" \t|&;<>'\"\\"))[letter];
  const auto whole_word = x3::lexeme[+(single | twice | plain)][end_word];
  const auto arrow = lit(">&") | ">>" | '>';
  const auto redirection = x3::lexeme[char_("2-9") >> arrow][redirect(nullptr)] |
                           x3::lexeme[-lit('1') >> ">&"][redirect(nullptr)] |
                           x3::lexeme[-char_("1&") >> arrow][redirect(&ShellCommand::output)] |
                           x3::lexeme[-lit('0') >> '<'][redirect(&ShellCommand::input)];
  const auto command = +((redirection > whole_word) | whole_word);
  const auto separator = (lit("&&") | "||" | ';')[end_command(false)] | (lit("|&") | '|')[end_command(true)];
  auto at = line.begin();
  try {
    if (x3::phrase_parse(at, line.end(), -(command >> *(separator >> command) >> -lit(';')) >> x3::eoi,
                         x3::ascii::char_(" \t")))
      return commands;
  } catch (const x3::expectation_failure<std::string_view::const_iterator>&) {
    throw InputError("a redirection without a file");
  }
  throw InputError("a shell could not read this: a quote is left open, or a command is missing");
}

}  // namespace convfuzz
