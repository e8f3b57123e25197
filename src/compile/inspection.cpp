#include "compile/inspection.hpp"

#include <algorithm>

#include "compile/builder.hpp"
#include "compile/leniency.hpp"
#include "compile/preprocessor.hpp"
#include "compile/ptx_compare.hpp"
#include "compile/sliced_program.hpp"
#include "slice/writer.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::compile {
namespace {

template <class Use>
auto with_slice(const Job& job, Workshop& workshop, const Use& use) {
  try {
    ParsedSource parsed(job, workshop);
    return use(parsed, slice::reach(parsed.unit(), job.policy()));
  } catch (const slice::Unsliceable& problem) {
    throw Error(ErrorKind::compile, concat("'", job.name(), "' cannot be sliced: ", problem.what()));
  }
}

/// The job with what the builder adds to it.
Job job_as_built(Job job, bool is_lenient, const Workshop& workshop) {
  const UserHeaders user_headers = find_user_headers(job, workshop.installation);
  replace_marked_headers(job, user_headers);
  return is_lenient ? make_lenient(std::move(job), user_headers) : job;
}

Job job_as_built(const Job& job, Workshop& workshop) {
  return job_as_built(job, build(job, workshop).image.is_lenient, workshop);
}

/// The toolkit's variables, as they stand in a mangled name.
std::vector<std::string> toolkit_variables(const ParsedSource& parsed, const slice::Slice& /*slice*/) {
  std::vector<std::string> names;
  for (const slice::Piece& piece : parsed.unit().pieces) {
    const bool has_variables = piece.form == slice::Form::variable || piece.has(slice::trait::kStaticData);
    if (!has_variables || piece.origin > slice::Origin::toolkit) continue;
    for (const slice::NameId id : parsed.unit().list(piece.declared)) {
      const std::string_view name = parsed.unit().names.spelling(id);
      names.push_back(concat(name.size(), name));
    }
  }
  return names;
}

bool declares(const slice::Unit& unit, const slice::Piece& piece, std::string_view wanted) {
  if (wanted.starts_with("::")) wanted.remove_prefix(2);
  if (contains(wanted, "::")) return concat("::", unit.qualified_name(piece)).ends_with(concat("::", wanted));
  return std::ranges::any_of(unit.list(piece.declared),
                             [&](slice::NameId id) { return unit.names.spelling(id) == wanted; });
}

}  // namespace

Verification verify(Job job, Job stock, Workshop& workshop) {
  for (Job* one : {&job, &stock}) {
    // LTO-IR cannot be read, and it holds what relocatable PTX does.
    const auto is_lto = [](const std::string& option) { return option == "-dlto" || option == "--dlink-time-opt"; };
    if (std::erase_if(one->options.others, is_lto) != 0 && !one->options.relocatable)
      one->options.others.emplace_back("-rdc=true");
    one->emit = Emit::ptx;
  }
  const detail::ImageData ours = build(job, workshop).image;
  if (ours.is_lenient)
    throw Error(ErrorKind::usage,
                concat("stock NVRTC rejects '", job.name(), "', so there is nothing to compare with"));
  job = job_as_built(std::move(stock), false, workshop);
  const std::vector<std::string> optional_names = ours.header_mode == HeaderMode::sliced
                                                      ? with_slice(job, workshop, toolkit_variables)
                                                      : std::vector<std::string>();
  job.header_mode = HeaderMode::stock;
  Verification result = compare_ptx(
      build(job, workshop).image.code, ours.code,
      [&](const PtxDefinition& absent) {
        if (ours.header_mode == HeaderMode::exact && absent.kind == PtxDefinition::Kind::variable) return true;
        // With the other kernels go their functions, their static variables and the device library's tables.
        if (!job.kernels.empty() && (absent.kind != PtxDefinition::Kind::variable || absent.symbol.starts_with("_ZZ") ||
                                     absent.symbol.starts_with("__")))
          return true;
        const auto in_symbol = [&absent](const std::string& name) { return contains(absent.symbol, name); };
        const bool is_generated = absent.symbol.starts_with("_ZT") || absent.text.starts_with(".extern");
        return absent.kind == PtxDefinition::Kind::variable &&
               (is_generated || std::ranges::any_of(optional_names, in_symbol));
      },
      ours.header_mode == HeaderMode::exact);
  result.header_mode = ours.header_mode;
  return result;
}

std::string trim_source(const Job& requested, Workshop& workshop) {
  const Job job = job_as_built(requested, workshop);
  return with_slice(job, workshop, [&](const ParsedSource& parsed, const slice::Slice& slice) {
    return concat("// The slice of ", slice::quote(job.name()), " for NVRTC ", workshop.nvrtc.major(), ".",
                  workshop.nvrtc.minor(), ". It holds text of the toolkit's headers, under their licence.\n",
                  "// Options: ", join(job.code_options(), " "), "\n// Add ", kSkipBuiltinHeader,
                  " to skip the rest of NVRTC's built-in header too.\n\n",
                  slice::make_readable(standalone_text(parsed.unit(), slice)));
  });
}

std::vector<std::vector<Cause>> explain(const Job& job, Workshop& workshop, std::string_view name) {
  return with_slice(
      job_as_built(job, workshop), workshop, [name](const ParsedSource& parsed, const slice::Slice& slice) {
        const slice::Unit& unit = parsed.unit();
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
      });
}

}  // namespace whittle::compile
