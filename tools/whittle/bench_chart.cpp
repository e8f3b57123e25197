#include <array>
#include <nlohmann/json.hpp>

#include "bench.hpp"
#include "samples.hpp"
#include "support/file.hpp"
#include "support/text.hpp"
#include "terminal.hpp"

namespace whittle::cli {
namespace {

struct Bar {
  std::string_view series;
  std::string_view legend;
  std::string_view colour;
};

constexpr std::array<Bar, 4> kBars{{{"stock", "stock NVRTC", "#8c959f"},
                                    {"cold", "Whittle, empty cache", "#80b8f0"},
                                    {"edited", "Whittle, kernel edited", "#0a5fc2"},
                                    {"hit", "Whittle, cache hit", "#1a7f37"}}};
constexpr int kWidth = 820;
constexpr int kLeft = 170;
constexpr int kLongestBar = 540;
constexpr int kBarHeight = 15;

std::string text_at(int x, int y, std::string_view text, std::string_view attributes = "") {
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

}  // namespace

std::string draw_chart(const std::vector<BenchedFile>& files) {
  double slowest = 0;
  std::string body =
      text_at(12, 22, "Time to compile in a fresh process (median, shorter is better)", " font-weight=\"bold\"");
  int x = 12;
  for (const Bar& bar : kBars) {
    body += rectangle(x, 35, 12, 12, bar.colour) + text_at(x + 17, 46, bar.legend);
    x += 190;
    for (const BenchedFile& file : files) {
      if (const Series* series = file.find(bar.series, false)) slowest = std::max(slowest, median(series->seconds));
    }
  }
  int y = 66;
  for (const BenchedFile& file : files) {
    body += text_at(kLeft - 10, y + 12, name_of(file.file), " text-anchor=\"end\"");
    const Series* stock = file.find("stock", false);
    for (const Bar& bar : kBars) {
      const Series* series = file.find(bar.series, false);
      if (series == nullptr) continue;
      const double seconds = median(series->seconds);
      const int length = std::max(static_cast<int>(kLongestBar * seconds / slowest), 1);
      const double ratio = stock != nullptr ? median(stock->seconds) / seconds : 0;
      const std::string gain =
          stock == nullptr || series == stock ? "" : concat(" (", fixed(ratio, ratio < 20 ? 1 : 0), "x)");
      body += rectangle(kLeft, y, length, kBarHeight - 2, bar.colour) +
              text_at(kLeft + length + 6, y + 11, milliseconds(seconds) + gain);
      y += kBarHeight;
    }
    y += kBarHeight;
  }
  return concat("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"", kWidth, "\" height=\"", y,
                "\" font-family=\"sans-serif\" font-size=\"12\">\n", rectangle(0, 0, kWidth, y, "white"), body,
                "</svg>\n");
}

}  // namespace whittle::cli
