#include "compiler/inspection.hpp"

#include <algorithm>

#include "compiler/attempt.hpp"
#include "compiler/plan_runner.hpp"
#include "compiler/slice_compiler.hpp"
#include "headers/preprocessor.hpp"
#include "headers/sliced_program.hpp"
#include "image/plain_constants.hpp"
#include "image/ptx_compare.hpp"
#include "slice/emit/writer.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::compiler {
namespace {

using headers::CompileContext;
using headers::ParsedSource;
using headers::TranslationUnit;
using image::PtxDefinition;

/// Returns what `use(parsed)` returns.
template <class Use>
auto with_parsed_source(const TranslationUnit& input, CompileContext& context, const Use& use) {
  try {
    ParsedSource parsed(input, context);
    return use(parsed);
  } catch (const slice::Unsliceable& problem) {
    throw Error(ErrorKind::compile, concat("'", input.name(), "' cannot be sliced: ", problem.what()));
  }
}

/// Returns the slice that has only the bodies that this source uses, whatever the cache has learned from others.
slice::Slice smallest_slice(ParsedSource& parsed, const TranslationUnit& input, CompileContext& context) {
  slice::Slice whole = slice::reach(parsed.unit(), input.slicing_policy());
  if (slice::asks_for_source_positions(parsed.unit(), whole)) return whole;
  headers::LearnedBodies learned;
  CompiledSlice compiled = compile_slice(parsed, input, input.slicing_policy(), learned, {}, context);
  if (compiled.has_learned) compiled = compile_slice(parsed, input, input.slicing_policy(), learned, {}, context);
  return compiled.generated.output.succeeded() ? std::move(compiled.rounds.back().slice) : std::move(whole);
}

bool declares(const slice::Unit& unit, const slice::Piece& piece, std::string_view wanted) {
  if (wanted.starts_with("::")) wanted.remove_prefix(2);
  if (contains(wanted, "::")) return concat("::", unit.qualified_name(piece)).ends_with(concat("::", wanted));
  return std::ranges::any_of(unit.list(piece.declared),
                             [&](slice::NameId id) { return unit.names.spelling(id) == wanted; });
}

/// LTO-IR cannot be read, but it holds what relocatable PTX does, so that is compared in its place.
Job making_ptx(Job job) {
  toolkit::Options& options = job.input.options;
  const auto is_lto = [](const std::string& option) { return option == "-dlto" || option == "--dlink-time-opt"; };
  const bool made_lto_ir = std::erase_if(options.others, is_lto) != 0;
  if (made_lto_ir && !options.relocatable) options.others.emplace_back("-rdc=true");
  job.emit = Emit::ptx;
  return job;
}

Job with_stock_headers(const Job& job, const CompileContext& context) {
  Request request = job.request;
  request.exact_header.clear();
  request.header_mode = HeaderMode::stock;
  Job stock(std::move(request), context.installation);
  stock.fit_to(context.nvrtc().release());
  return stock;
}

/// Says which of stock NVRTC's definitions the promise of equal code allows Whittle's code to lack.
struct AllowedAbsences {
  bool has_exact_header = false;
  bool has_only_named_kernels = false;
  image::PlainConstants plain_constants{};

  bool operator()(const PtxDefinition& absent) const {
    if (absent.kind != PtxDefinition::Kind::variable) return has_only_named_kernels;
    // The other kernels take their static variables, their instances of templates and the device library's tables with
    // them.
    const bool may_belong_to_kernel = absent.symbol.starts_with("_ZZ") || absent.symbol.starts_with("__") ||
                                      contains(image::demangle(std::string(absent.symbol)), "<");
    const bool is_generated = absent.symbol.starts_with("_ZT") || absent.text.starts_with(".extern");
    return has_exact_header || (has_only_named_kernels && may_belong_to_kernel) || is_generated ||
           plain_constants.holds(absent.symbol);
  }
};

std::vector<std::vector<Cause>> chains_to_roots(const slice::Unit& unit, const slice::Slice& slice,
                                                std::string_view name) {
  slice::Locator locator(unit);
  std::vector<slice::Location> locations;
  locations.reserve(unit.pieces.size());
  for (const slice::Piece& piece : unit.pieces) locations.push_back(locator.at(piece.begin));
  std::vector<std::vector<Cause>> chains;
  for (slice::PieceId first = 0; first < unit.pieces.size(); ++first) {
    if (!slice[first].is_kept() || !declares(unit, unit.pieces[first], name)) continue;
    std::vector<Cause>& chain = chains.emplace_back();
    for (slice::PieceId id = first; id != slice::kNoPiece; id = slice[id].cause) {
      chain.push_back({unit.qualified_name(unit.pieces[id]), unit.files.at(locations[id].file),
                       static_cast<int>(locations[id].line), std::string(describe(slice[id].rule))});
    }
  }
  return chains;
}

}  // namespace

Verification verify(const Job& job, CompileContext& context) {
  if (job.input.requested.has_tile_code)
    throw Error(ErrorKind::usage, "Tile code is always compiled with stock headers, so there is nothing to verify");
  const detail::ImageData ours = plan_and_compile(making_ptx(job), context).image;
  if (ours.is_lenient) {
    throw Error(ErrorKind::usage,
                concat("stock NVRTC rejects '", job.input.name(), "', so there is nothing to compare with"));
  }
  const Job stock = making_ptx(with_stock_headers(job, context));
  AllowedAbsences may_be_absent{ours.header_mode == HeaderMode::exact, !job.input.kernels.empty()};
  if (ours.header_mode == HeaderMode::sliced) {
    const TranslationUnit input = AttemptInputs(stock.input, context).input_for({});
    may_be_absent.plain_constants = with_parsed_source(
        input, context, [](const ParsedSource& parsed) { return image::PlainConstants(parsed.unit()); });
  }
  Verification result = image::compare_ptx(plan_and_compile(stock, context).image.code, ours.code, may_be_absent,
                                           may_be_absent.has_exact_header);
  result.header_mode = ours.header_mode;
  return result;
}

std::string trim_source(const Job& job, CompileContext& context) {
  const TranslationUnit input = input_as_compiled(job, context);
  return with_parsed_source(input, context, [&](ParsedSource& parsed) {
    const slice::Slice slice = smallest_slice(parsed, input, context);
    return concat("// The slice of ", slice::quote(input.name()), " for ", context.nvrtc().release().name(),
                  ". It holds text of the toolkit's headers, under their licence.\n",
                  "// Options: ", join(input.code_options(), " "), "\n// Add ", headers::kSkipBuiltinHeader,
                  " to skip the rest of NVRTC's built-in header too.\n\n",
                  slice::make_readable(headers::standalone_text(parsed.unit(), slice)));
  });
}

std::vector<std::vector<Cause>> explain(const Job& job, CompileContext& context, std::string_view name) {
  const TranslationUnit input = input_as_compiled(job, context);
  return with_parsed_source(input, context, [&](ParsedSource& parsed) {
    return chains_to_roots(parsed.unit(), smallest_slice(parsed, input, context), name);
  });
}

}  // namespace whittle::compiler
