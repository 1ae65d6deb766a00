#pragma once

// Text that has been through a web page, a chat or a spreadsheet gains characters that look like a
// space or like nothing. Left in, they make two names of one, and an unknown unit of a known one.

#include <string>
#include <string_view>

namespace memroof::support {

// With a space for each no-break or typographic one, and without characters of no width. The result
// is `text` itself or lies in `storage`.
std::string_view with_plain_spaces(std::string_view text, std::string& storage);

}  // namespace memroof::support
