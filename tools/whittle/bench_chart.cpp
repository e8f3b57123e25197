#include <array>

#include "bench.hpp"
#include "support/file.hpp"
#include "support/samples.hpp"
#include "support/text.hpp"
#include "svg.hpp"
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

}  // namespace

std::string draw_chart(const std::vector<BenchedFile>& files) {
  double slowest = 0;
  std::string body =
      svg::text_at(12, 22, "Time to compile in a fresh process (median, shorter is better)", " font-weight=\"bold\"");
  int x = 12;
  for (const Bar& bar : kBars) {
    body += svg::rectangle(x, 35, 12, 12, bar.colour) + svg::text_at(x + 17, 46, bar.legend);
    x += 190;
    for (const BenchedFile& file : files) {
      if (const Series* series = file.find(bar.series, false)) slowest = std::max(slowest, median(series->seconds));
    }
  }
  int y = 66;
  for (const BenchedFile& file : files) {
    body += svg::text_at(kLeft - 10, y + 12, name_of(file.file), " text-anchor=\"end\"");
    const Series* stock = file.find("stock", false);
    for (const Bar& bar : kBars) {
      const Series* series = file.find(bar.series, false);
      if (series == nullptr) continue;
      const double seconds = median(series->seconds);
      const int length = std::max(static_cast<int>(kLongestBar * seconds / slowest), 1);
      const double ratio = stock != nullptr ? median(stock->seconds) / seconds : 0;
      const std::string gain =
          stock == nullptr || series == stock ? "" : concat(" (", fixed(ratio, ratio < 20 ? 1 : 0), "x)");
      body += svg::rectangle(kLeft, y, length, kBarHeight - 2, bar.colour) +
              svg::text_at(kLeft + length + 6, y + 11, milliseconds(seconds) + gain);
      y += kBarHeight;
    }
    y += kBarHeight;
  }
  return svg::document(kWidth, y, body);
}

}  // namespace whittle::cli
