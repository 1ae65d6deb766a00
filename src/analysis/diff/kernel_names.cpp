#include "analysis/diff/kernel_names.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "support/demangle.hpp"
#include "support/text.hpp"

namespace memroof::analysis::diff {
namespace {

using Tokens = std::vector<std::string_view>;

bool is_word_byte(unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c >= 0x80; }
bool is_word(std::string_view token) { return is_word_byte(token.front()); }

std::string without_descriptor_suffix(std::string_view name) {
  name = support::trimmed(name);
  for (const std::string_view suffix : {" [clone .kd]", " (.kd)", ".kd"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  return std::string(support::without_template_return_type(support::demangled(name)));
}

std::string_view one_spelling(std::string_view word) {
  if (word == "true") return "1";
  if (word == "false") return "0";
  const std::size_t digits = word.find_first_not_of("0123456789");
  const bool suffixed = digits > 0 && word.find_first_not_of("uUlL", digits) == word.npos;
  return suffixed ? word.substr(0, digits) : word;
}

// Words, "::" and single marks. Nsight Compute writes <unnamed>, and cuts its first character at
// the start of a name. Demanglers put `const` on either side of a type.
Tokens tokens_of(std::string_view text) {
  constexpr std::array<std::string_view, 4> unseen{
      "(anonymous namespace)::", "<unnamed>::", "unnamed>::", " "};
  Tokens tokens;
  while (!text.empty()) {
    const auto* const skipped =
        std::ranges::find_if(unseen, [&](auto spelling) { return text.starts_with(spelling); });
    if (skipped != unseen.end()) {
      text.remove_prefix(skipped->size());
      continue;
    }
    const auto word = std::ranges::find_if_not(text, is_word_byte) - text.begin();
    const std::size_t mark = text.starts_with("::") ? 2 : 1;
    const auto token = text.substr(0, word > 0 ? static_cast<std::size_t>(word) : mark);
    text.remove_prefix(token.size());
    const bool return_type =
        token == "void" && text.size() > 1 && text[0] == ' ' && text.find_first_of("*&,)>", 1) != 1;
    if (token != "const" && !return_type) tokens.push_back(one_spelling(token));
  }
  return tokens;
}

// Nsight Compute's [lambda(int) (instance 2)] becomes {lambda(int)#2}.
Tokens with_plain_lambdas(const Tokens& tokens) {
  Tokens result;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::size_t left = tokens.size() - i;
    if (left > 4 && tokens[i] == "(" && tokens[i + 1] == "instance" && tokens[i + 4] == "]") {
      result.insert(result.end(), {"#", tokens[i + 2], "}"});
      i += 4;
    } else {
      result.push_back(left > 1 && tokens[i] == "[" && tokens[i + 1] == "lambda" ? "{" : tokens[i]);
    }
  }
  return result;
}

// Drops each stretch from `open` to its `close` for which `drops(the token before it)` holds.
template <typename Test>
Tokens without_brackets(const Tokens& tokens, std::string_view open, std::string_view close,
                        Test drops) {
  Tokens result;
  int depth = 0;
  for (const auto token : tokens) {
    if (token == open && (depth > 0 || (!result.empty() && drops(result.back())))) ++depth;
    if (depth == 0) result.push_back(token);
    if (token == close && depth > 0) --depth;
  }
  return result;
}

Tokens without_qualifiers(const Tokens& tokens) {
  Tokens result;
  for (const auto token : tokens) {
    if (token == "::" && !result.empty() && is_word(result.back())) {
      result.pop_back();
    } else {
      result.push_back(token);
    }
  }
  return result;
}

std::string joined(const Tokens& tokens) {
  std::string text;
  for (const auto token : tokens) {
    if (!text.empty() && is_word_byte(text.back()) && is_word(token)) text += ' ';
    text += token;
  }
  return text;
}

}  // namespace

NameKeys keys_of(std::string_view name) {
  const auto always = [](std::string_view) { return true; };
  const auto opens_a_cast = [](std::string_view last) { return last == "<" || last == ","; };
  const std::string plain = without_descriptor_suffix(name);
  const Tokens tokens =
      without_brackets(with_plain_lambdas(tokens_of(plain)), "(", ")", opens_a_cast);
  // "Memcpy (Pinned)" is a label, whose brackets hold no parameters.
  const std::size_t bracket = plain.find_first_of("<(");
  if (bracket != std::string::npos && bracket > 0 && plain[bracket - 1] == ' ' &&
      !plain.starts_with("void ")) {
    const std::string label = joined(tokens);
    return {label, label, label, label};
  }
  const Tokens bare = without_brackets(without_qualifiers(tokens), "(", ")", always);
  NameKeys keys{.spelling = joined(tokens),
                .without_parameters = joined(without_brackets(tokens, "(", ")", always)),
                .without_namespaces = joined(bare),
                .function = joined(without_brackets(bare, "<", ">", always))};
  for (std::size_t i = 0; i + 1 < tokens.size() && tokens[i + 1] == "::"; i += 2) {
    keys.namespaces.emplace_back(tokens[i]);
  }
  return keys;
}

bool namespaces_agree(const NameKeys& a, const NameKeys& b) {
  const auto within = [](const auto& few, const auto& many) {
    return std::ranges::all_of(few, [&](const auto& one) { return std::ranges::count(many, one); });
  };
  return within(a.namespaces, b.namespaces) || within(b.namespaces, a.namespaces);
}

}  // namespace memroof::analysis::diff
