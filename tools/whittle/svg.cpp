#include "svg.hpp"

#include <nlohmann/json.hpp>

#include "support/text.hpp"
#include "terminal.hpp"

namespace whittle::cli::svg {

std::string text_at(int x, int y, std::string_view text, std::string_view attributes) {
  std::string escaped;
  // A round trip through JSON makes any bytes valid UTF-8.
  for (const char c : Json::parse(to_text(text)).get<std::string>()) {
    if (c == '<' || c == '>' || c == '&') {
      escaped += concat("&#", int{c}, ";");
    } else {
      escaped += static_cast<unsigned char>(c) < ' ' ? '?' : c;
    }
  }
  return concat("<text x=\"", x, "\" y=\"", y, "\"", attributes, ">", escaped, "</text>\n");
}

std::string rectangle(int x, int y, int width, int height, std::string_view colour) {
  return concat("<rect x=\"", x, "\" y=\"", y, "\" width=\"", width, "\" height=\"", height, "\" fill=\"", colour,
                "\"/>\n");
}

std::string dot(int x, int y, int radius, std::string_view colour) {
  return concat("<circle cx=\"", x, "\" cy=\"", y, "\" r=\"", radius, "\" fill=\"", colour, "\"/>\n");
}

std::string document(int width, int height, std::string_view elements) {
  return concat("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"", width, "\" height=\"", height,
                "\" font-family=\"sans-serif\" font-size=\"12\">\n", rectangle(0, 0, width, height, "white"), elements,
                "</svg>\n");
}

}  // namespace whittle::cli::svg
