// Tidying, cutting and showing text that users wrote.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace restride::bench {

std::string replaced(std::string text, std::string_view from, std::string_view to);

/// Without outer spaces, the no-break ones of spreadsheets included.
std::string trimmed(std::string_view text);
std::string lower_case(std::string_view text);

/// The trimmed pieces between any of the `separators`, empty ones too.
std::vector<std::string> split(std::string_view text, std::string_view separators);

/// With a question mark for each control character.
std::string printable(std::string_view text);

/// Up to the first line's end or that many bytes, printable, and with dots where it was cut.
std::string one_line(std::string_view text, std::size_t longest);

/// The printable text in quotes, cut short, for a message.
std::string quoted_text(std::string_view text);

/// Which of the names the text is, in any letter case. Otherwise they throw `UsageError` with the
/// list.
std::size_t number_among(const std::vector<std::string>& names, std::string_view text);
std::string one_of(const std::vector<std::string>& names, std::string_view text);

/// Without a byte order mark. Throws `UsageError` if it has a zero byte, as UTF-16 does.
std::string_view utf8_text(std::string_view text);

/// With U+FFFD for each byte that is not UTF-8, which JSON can't hold.
std::string valid_utf8(const std::string& text);

}  // namespace restride::bench
