#pragma once
#include <string>
#include <string_view>

// Keeps users' text and compiler output as text.
namespace convfuzz {

/// For one line of Markdown, or one cell of a table.
std::string markdown_text(std::string_view text);
/// A fenced block that nothing in `code` can close.
std::string markdown_block(std::string_view code, std::string_view language = "");

/// Safe in an element and in a quoted attribute.
std::string html_text(std::string_view text);

}  // namespace convfuzz
