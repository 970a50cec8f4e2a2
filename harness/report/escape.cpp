#include "harness/report/escape.h"

#include <map>

namespace faultsweep {
namespace {

using Replacements = std::map<std::string_view, std::string_view>;

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

std::string replaced(std::string_view text, const Replacements& replacements) {
  std::string out;
  while (!text.empty()) {
    std::size_t size = 1;
    while (size < text.size() && continues_character(text[size])) ++size;
    const std::string_view character = text.substr(0, size);
    const bool control = static_cast<unsigned char>(text[0]) < ' ' || character == "\uFFFE" || character == "\uFFFF";
    const auto found = replacements.find(character);
    out += control ? " " : found != replacements.end() ? found->second : character;
    text.remove_prefix(size);
  }
  return out;
}

}  // namespace

std::string html_text(std::string_view text) {
  static const Replacements entities = {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}};
  return replaced(text, entities);
}

std::string markdown_text(std::string_view text) {
  static const Replacements escapes = {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\\", "\\\\"}, {"|", "\\|"},
                                       {"*", "\\*"},   {"_", "\\_"},  {"`", "\\`"},  {"[", "\\["},   {"]", "\\]"},
                                       {"~", "\\~"},   {"$", "\\$"},  {"#", "\\#"}};
  return replaced(text, escapes);
}

// Brackets and stars are in braces because a row's first would be read as part of the line break before it.
std::string latex_text(std::string_view text) {
  static const Replacements commands = {{"\\", "\\textbackslash{}"},
                                        {"{", "\\{"},
                                        {"}", "\\}"},
                                        {"$", "\\$"},
                                        {"&", "\\&"},
                                        {"#", "\\#"},
                                        {"%", "\\%"},
                                        {"_", "\\_"},
                                        {"^", "\\textasciicircum{}"},
                                        {"~", "\\textasciitilde{}"},
                                        {"<", "\\textless{}"},
                                        {">", "\\textgreater{}"},
                                        {"|", "\\textbar{}"},
                                        {"\"", "\\texttt{\\char34}"},
                                        {"[", "{[}"},
                                        {"]", "{]}"},
                                        {"*", "{*}"},
                                        {"±", "$\\pm$"},
                                        {"µ", "$\\mu$"},
                                        {"μ", "$\\mu$"},
                                        {"Δ", "$\\Delta$"},
                                        {"Ω", "$\\Omega$"},
                                        {"≥", "$\\geq$"},
                                        {"≤", "$\\leq$"},
                                        {"−", "$-$"},
                                        {"`", "\\textasciigrave{}"},
                                        {"'", "\\textquotesingle{}"}};
  std::string out = replaced(text, commands);
  // These pairs would become a dash and a low quote.
  for (const char* pair : {"--", ",,"}) {
    for (std::size_t at = out.find(pair); at != std::string::npos; at = out.find(pair, at)) out.insert(at + 1, "\\/");
  }
  return out;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  for (const char byte : text)
    width += continues_character(byte) ? 0 : static_cast<unsigned char>(byte) >= 0xE3 ? 2 : 1;
  return width;
}

std::string shortened(std::string_view text, std::size_t most) {
  if (display_width(text) <= most) return std::string(text);
  std::size_t head = 0;
  std::size_t tail = text.size();
  while (display_width(text.substr(0, head)) < most / 2 - 1 || continues_character(text[head])) ++head;
  while (display_width(text.substr(tail)) < most / 2 - 1) --tail;
  return std::string(text.substr(0, head)).append("…").append(text.substr(tail));
}

}  // namespace faultsweep
