#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "commands.hpp"
#include "narrowing.hpp"
#include "support/samples.hpp"
#include "support/stopwatch.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"
#include "whittle/terminal.hpp"

namespace whittle::clang_tool {
namespace {

using cli::Json;

size_t count_tokens(const slice::Unit& unit, const slice::Slice& slice) {
  size_t tokens = 0;
  for (size_t id = 0; id < slice.size(); ++id) tokens += slice::kept_tokens(unit.pieces[id], slice[id]);
  return tokens;
}

/// Charges each piece that only the run-time slicer keeps to the first such piece in the chain that keeps it.
Json list_needless(const SourceGroup& group, const slice::Slice& exact, size_t top) {
  struct Charge {
    size_t tokens = 0;
    size_t pieces = 0;
    std::string reason;
  };
  std::map<std::string, Charge> charges;
  std::vector<bool> is_charged(exact.size());
  for (const SourceGroup::Member& member : group.members()) {
    const slice::Unit& unit = member.parsed->unit();
    const slice::Slice by_name = slice::reach(unit, member.shared.slicing_policy());
    const auto is_needless = [&](slice::PieceId id) {
      return id < std::min(exact.size(), by_name.size()) && unit.pieces[id].origin != slice::Origin::main &&
             by_name[id].is_kept() && !exact[id].is_kept();
    };
    for (slice::PieceId id = 0; id < exact.size(); ++id) {
      if (!is_needless(id) || is_charged[id]) continue;
      is_charged[id] = true;
      slice::PieceId first = id;
      for (slice::PieceId cause = id; cause != slice::kNoPiece; cause = by_name[cause].cause) {
        if (is_needless(cause)) first = cause;
      }
      Charge& charge = charges[unit.qualified_name(unit.pieces[first])];
      charge.tokens += slice::kept_tokens(unit.pieces[id], by_name[id]);
      ++charge.pieces;
      const slice::PieceId cause = by_name[first].cause;
      charge.reason = concat(describe(by_name[first].rule),
                             cause == slice::kNoPiece ? "" : " " + unit.qualified_name(unit.pieces[cause]));
    }
  }
  std::vector<std::pair<std::string, Charge>> ranked(charges.begin(), charges.end());
  std::ranges::sort(ranked, [](const auto& a, const auto& b) {
    return std::tie(b.second.tokens, a.first) < std::tie(a.second.tokens, b.first);
  });
  ranked.resize(std::min(ranked.size(), top));
  Json list = Json::array();
  for (const auto& [name, charge] : ranked)
    list.push_back({{"name", name}, {"tokens", charge.tokens}, {"pieces", charge.pieces}, {"reason", charge.reason}});
  return list;
}

/// Times plain NVRTC with the includes and with the header, interleaved.
Json time_members(const SourceGroup& group, const std::string& header, int runs) {
  const auto seconds_for = [&group](const toolkit::Program& program) {
    const Stopwatch stopwatch;
    group.context().nvrtc().compile(program);
    return stopwatch.seconds();
  };
  Json list = Json::array();
  for (const SourceGroup::Member& member : group.members()) {
    std::vector<double> stock;
    std::vector<double> exact;
    for (int run = 0; run < runs; ++run) {
      stock.push_back(seconds_for(member.own.stock_program()));
      exact.push_back(seconds_for(SourceGroup::program_with(member, header)));
    }
    if (runs != 0) list.push_back({{"file", member.own.name()}, {"stock", median(stock)}, {"exact", median(exact)}});
  }
  return list;
}

void print_report(const Json& report) {
  std::string text =
      concat("whittle-clang: every function equals stock NVRTC's. Tokens of headers: ", report["tokens"]["all"].dump(),
             " in all, ", report["tokens"]["by_name"].dump(), " in the run-time slice, ",
             report["tokens"]["exact"].dump(), " in the header.\n");
  if (report["widened"] != 0)
    text += concat(report["widened"].dump(), " declarations that Clang does without stay, for NVRTC's sake.\n");
  std::vector<std::vector<std::string>> rows{{"kept needlessly at run time", "because", "tokens, with what it brings"}};
  for (const Json& row : report["needless"]) rows.push_back({row["name"], row["reason"], row["tokens"].dump()});
  if (rows.size() > 1) text += "\n" + cli::table(rows, 2);
  rows = {{"file", "stock", "with the header", "times faster"}};
  for (const Json& row : report["times"]) {
    rows.push_back({row["file"], cli::milliseconds(row["stock"]), cli::milliseconds(row["exact"]),
                    cli::fixed(row["stock"].get<double>() / row["exact"].get<double>(), 1)});
  }
  cli::print_error(rows.size() > 1 ? concat(text, "\n", cli::table(rows)) : text);
}

}  // namespace

void run(const TrimCommand& command) {
  if (command.json && command.output == "-")
    throw Error(ErrorKind::usage, "--json needs -o, as both want standard output");
  std::vector<Invocation> invocations;
  for (const std::string& file : command.files) {
    invocations.push_back(invocation_for(file, command.flags));
    cli::require_other_file(invocations.back().request, command.output);
  }
  const SourceGroup group(invocations, command.kernels);
  const Narrowed narrowed = narrow(group);
  const slice::Slice exact = group.reach(narrowed.never_chosen);
  const std::string header = group.header_for(exact);
  cli::write_result(command.output, header);

  slice::Slice everything(exact.size());
  for (size_t id = 0; id < exact.size(); ++id) {
    if (group.unit().pieces[id].origin != slice::Origin::main)
      everything[id] = {.rule = slice::Rule::not_understood, .is_open = true};
  }
  const Json report{{"output", command.output},
                    {"tokens",
                     {{"all", count_tokens(group.unit(), everything)},
                      {"by_name", count_tokens(group.unit(), group.reach({}))},
                      {"exact", count_tokens(group.unit(), exact)}}},
                    {"widened", narrowed.widened},
                    {"needless", list_needless(group, exact, command.top)},
                    {"times", time_members(group, header, command.runs)}};
  if (command.json) {
    cli::print_json(report);
  } else {
    print_report(report);
  }
}

}  // namespace whittle::clang_tool
