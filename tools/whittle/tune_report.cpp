#include "tune_report.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "support/text.hpp"
#include "svg.hpp"

namespace whittle::cli {
namespace {

constexpr size_t kMostRows = 15;

bool was_timed(const Trial& trial) { return trial.seconds > 0; }

std::string duration(double seconds) {
  return seconds < 1e-3 ? fixed(seconds * 1e6, 1) + " us" : fixed(seconds * 1e3, 3) + " ms";
}

std::string rest_of(size_t count) {
  return count > kMostRows ? concat("and ", count - kMostRows, " more, which --json lists\n") : "";
}

Json values_of(const Variant& variant, const std::vector<Sweep>& sweeps) {
  Json values = Json::object();
  for (const Sweep& sweep : sweeps) values[sweep.name] = variant.text(sweep.name);
  return values;
}

/// One sweep's part of the chart. Time runs along a logarithmic axis, and each value has a row.
class ChartPanel {
 public:
  static constexpr int kWidth = 820;

  ChartPanel(double fastest, double slowest) : lowest_(fastest), ratio_(std::max(slowest / fastest, 1.1)) {}

  /// Draws from `y` downwards, and moves it past the panel.
  std::string draw(const TuneReport& report, const Sweep& sweep, int& y) const {
    constexpr int kRow = 18;
    std::string elements = svg::text_at(12, y, sweep.name, " font-weight=\"bold\"");
    const int height = kRow * static_cast<int>(sweep.values.size());
    for (int tick = 0; tick <= 4; ++tick) {
      const double seconds = lowest_ * std::pow(ratio_, tick / 4.0);
      elements += svg::rectangle(x_of(seconds), y + 6, 1, height, "#d0d7de") +
                  svg::text_at(x_of(seconds), y + height + 20, duration(seconds), " text-anchor=\"middle\"");
    }
    std::map<std::string_view, int> rows;
    for (const SweepValue& value : sweep.values) {
      rows[value.text] = y += kRow;
      elements += svg::text_at(kLeft - 14, y, value.text, " text-anchor=\"end\"");
    }
    const auto dot = [&](const Trial& trial, int radius, std::string_view colour) {
      return svg::dot(x_of(trial.seconds), rows[trial.variant.text(sweep.name)] - 4, radius, colour);
    };
    for (const Trial& trial : report.trials) elements += was_timed(trial) ? dot(trial, 3, "#0a5fc266") : "";
    y += 3 * kRow;
    return elements + dot(report.trials[report.winner], 5, "#1a7f37");
  }

 private:
  static constexpr int kLeft = 170;

  int x_of(double seconds) const {
    return kLeft + static_cast<int>((kWidth - kLeft - 50) * std::log(seconds / lowest_) / std::log(ratio_));
  }

  double lowest_;
  double ratio_;
};

}  // namespace

std::string TuneReport::table() const {
  std::vector<Trial> timed;
  std::vector<Trial> skipped;
  for (const Trial& trial : trials) (was_timed(trial) ? timed : skipped).push_back(trial);
  std::ranges::sort(timed, {}, [](const Trial& trial) {
    return std::tuple(trial.outcome != TrialOutcome::finalist, trial.seconds, trial.variant.index());
  });
  const Trial& best = trials[winner];
  std::vector<std::vector<std::string>> rows(1);
  for (const Sweep& sweep : sweeps) rows[0].push_back(sweep.name);
  rows[0].insert(rows[0].end(), {"time", "ratio", "outcome"});
  for (size_t i = 0; i < std::min(timed.size(), kMostRows); ++i) {
    std::vector<std::string>& row = rows.emplace_back();
    for (const Sweep& sweep : sweeps) row.push_back(timed[i].variant.text(sweep.name));
    row.insert(row.end(), {duration(timed[i].seconds), fixed(timed[i].seconds / best.seconds, 2),
                           std::string(to_string(timed[i].outcome))});
  }
  std::string text = cli::table(rows, 0) + rest_of(timed.size()) + (skipped.empty() ? "" : "\nSkipped:\n");
  for (size_t i = 0; i < std::min(skipped.size(), kMostRows); ++i)
    text += concat(skipped[i].variant.label(), ": ", to_string(skipped[i].outcome), ": ", skipped[i].reason, "\n");
  return concat(text, rest_of(skipped.size()), "\nWinner: ", best.variant.label(), ", ", duration(best.seconds), " on ",
                device, was_stored ? " (stored; --retune measures again)" : "", "\n");
}

Json TuneReport::json() const {
  Json result{{"device", device},
              {"winner", values_of(trials[winner].variant, sweeps)},
              {"seconds", trials[winner].seconds},
              {"stored", was_stored}};
  for (const Trial& trial : trials) {
    Json entry{{"values", values_of(trial.variant, sweeps)}, {"outcome", to_string(trial.outcome)}};
    if (was_timed(trial)) entry["seconds"] = trial.seconds;
    if (!trial.reason.empty()) entry["reason"] = trial.reason;
    result["trials"].push_back(std::move(entry));
  }
  return result;
}

std::string TuneReport::chart() const {
  std::vector<double> times;
  for (const Trial& trial : trials) {
    if (was_timed(trial)) times.push_back(trial.seconds);
  }
  const ChartPanel panel(std::ranges::min(times), std::ranges::max(times));
  std::string elements = svg::text_at(12, 22, concat("Time of each variant on ", device), " font-weight=\"bold\"") +
                         svg::dot(17, 40, 5, "#1a7f37") +
                         svg::text_at(28, 44, "The winner: " + trials[winner].variant.label());
  int y = 76;
  for (const Sweep& sweep : sweeps) elements += panel.draw(*this, sweep, y);
  return svg::document(ChartPanel::kWidth, y - 20, elements);
}

}  // namespace whittle::cli
