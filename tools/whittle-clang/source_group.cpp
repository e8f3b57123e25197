#include "source_group.hpp"

#include <algorithm>
#include <set>

#include "compiler/job.hpp"
#include "header_checks.hpp"
#include "headers/sliced_program.hpp"
#include "image/ptx_compare.hpp"
#include "parse.hpp"
#include "slice/directives/source_scan.hpp"
#include "slice/emit/writer.hpp"
#include "support/source_text.hpp"
#include "support/text.hpp"
#include "whittle/error.hpp"

namespace whittle::clang_tool {
namespace {

/// Tells whether the source spells the name that an expression such as `ns::scale<float>` is about.
bool spells_kernel(const std::string& source, std::string_view expression) {
  const std::vector<slice::Lexeme> words = slice::lex(before(expression, "<"));
  slice::SourceScanner scanner;
  scanner.add(source, false);
  return words.empty() || scanner.spells(words.back().text);
}

std::vector<std::string> includes_of(const std::deque<SourceGroup::Member>& members) {
  slice::SourceScanner scanner;
  for (const SourceGroup::Member& member : members) scanner.add(member.own.source, false);
  std::set<std::string> names(members[0].own.options.pre_includes.begin(), members[0].own.options.pre_includes.end());
  for (const std::vector<slice::HeaderLookup>& lookups : scanner.lookups()) {
    for (const slice::HeaderLookup& lookup : lookups) {
      if (!lookup.is_probe && !lookup.name.empty()) names.insert(lookup.name);
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace

SourceGroup::SourceGroup(const std::vector<Invocation>& invocations, const std::vector<std::string>& kernels) {
  std::vector<std::string> sources;
  sources.reserve(invocations.size());
  for (const Invocation& invocation : invocations) sources.push_back(read_source(invocation.request.file));
  for (size_t i = 0; i < invocations.size(); ++i) {
    // A kernel that no file spells comes from a header, and is asked of them all.
    std::vector<std::string> own = kernels;
    std::erase_if(own, [&](const std::string& kernel) {
      const auto spells = [&kernel](const std::string& source) { return spells_kernel(source, kernel); };
      return !spells(sources[i]) && std::ranges::any_of(sources, spells);
    });
    add_member(invocations[i], own);
  }
  if (members_.size() > 1) share_includes();

  std::vector<std::string_view> texts(slice::kQualifiers.begin(), slice::kQualifiers.end());
  texts.insert(texts.end(), kernels.begin(), kernels.end());
  const std::vector<std::string>& macros = members_[0].own.options.macros;
  texts.insert(texts.end(), macros.begin(), macros.end());
  for (Member& member : members_) {
    try {
      member.parsed = std::make_unique<headers::ParsedSource>(member.shared, context_);
    } catch (const slice::Unsliceable& problem) {
      throw Error(ErrorKind::compile, concat("'", member.own.name(), "' cannot be sliced: ", problem.what()));
    }
    member.parsed->wait_for_index();
    texts.emplace_back(member.own.source);
  }
  const Member& first = members_[0];
  before_slice_ = concat(headers::write_label({first.own.code_options(), includes_of(members_)}), "// For ",
                         context_.nvrtc().release().name(),
                         ". It holds text of the toolkit's headers, under their licence.\n#pragma once\n",
                         header_checks(first.shared, context_.nvrtc()), first.parsed->undefinitions(), "\n");
  after_slice_ = "\n" + first.parsed->index().macros.needed_by(texts).directives;
}

void SourceGroup::add_member(const Invocation& invocation, const std::vector<std::string>& kernels) {
  Request request = invocation.request;
  request.emit = Emit::ptx;
  request.names = kernels;
  compiler::Job checked(compiler::with_source_text(std::move(request)), installation_);
  checked.fit_to(context_.nvrtc().release());
  const headers::TranslationUnit& input = checked.input;
  if (!members_.empty()) {
    const headers::TranslationUnit& first = members_[0].own;
    if (input.code_options() != first.code_options() || input.options.macros != first.options.macros) {
      throw Error(ErrorKind::usage, concat("'", input.name(), "' has other flags than '", first.name(),
                                           "', so they cannot share a header"));
    }
  }
  toolkit::ProgramOutput stock = context_.nvrtc().compile(input.stock_program());
  if (!stock.succeeded()) {
    Ast(input.source, input.name(), Language::device_side, installation_, invocation.clang_flags).require_no_errors();
    throw CompileError(
        stock.log,
        {"a header is made only for what stock NVRTC accepts; for a file with host code, see whittle-clang bind"},
        "nvrtcCompileProgram", stock.status);
  }
  if (!contains(stock.ptx, ".entry") && !contains(stock.ptx, ".func")) {
    throw Error(ErrorKind::usage,
                concat("'", input.name(),
                       "' makes no code; name the instantiations of a template kernel, as in --kernel 'scale<float>'"));
  }
  members_.push_back({.own = input, .shared = input, .stock_ptx = std::move(stock.ptx)});
}

void SourceGroup::share_includes() {
  std::string includes;
  std::set<std::string> seen;
  std::vector<std::string> folders;
  std::vector<std::string> bodies;
  for (const Member& member : members_) {
    const slice::Prelude prelude = slice::find_prelude(member.own.source);
    if (prelude.holds_code) {
      throw Error(ErrorKind::usage,
                  concat("'", member.own.name(),
                         "' has code before its last #include, so it cannot share a header; trim it alone"));
    }
    std::string& body = bodies.emplace_back();
    int depth = 0;
    for (const slice::PreludeItem& item : prelude.items) {
      const std::string_view directive = slice::lex(item.text)[1].text;
      depth += (directive.starts_with("if") ? 1 : 0) - (directive == "endif" ? 1 : 0);
      const bool may_repeat = depth == 0 && (directive == "include" || !item.macro.empty());
      if (!may_repeat || seen.insert(item.macro.empty() ? item.text : item.macro).second) includes += item.text + "\n";
      if (!item.macro.empty()) body += concat("#undef ", item.macro, "\n", item.text, "\n");
    }
    body += member.own.source.substr(prelude.length);
    folders.push_back(folder_of(member.own.name()));
    folders.insert(folders.end(), member.own.options.include_dirs.begin(), member.own.options.include_dirs.end());
  }
  for (size_t i = 0; i < members_.size(); ++i) {
    headers::TranslationUnit& shared = members_[i].shared;
    shared.source = includes + bodies[i];
    shared.options.include_dirs = shared.requested.include_dirs = folders;
    shared.paths = {members_[0].own.name(), {folders[0]}};
    shared.paths.folders.insert(shared.paths.folders.end(), folders.begin(), folders.end());
  }
}

slice::Slice SourceGroup::reach(const std::vector<bool>& never_chosen) const {
  slice::Slice all(unit().pieces.size());
  for (const Member& member : members_) {
    const slice::Unit& own = member.parsed->unit();
    const slice::Slice slice = slice::reach(own, member.shared.slicing_policy(), {}, never_chosen);
    for (size_t id = 0; id < std::min(all.size(), slice.size()); ++id) {
      const bool adds = slice[id].is_kept() ? !all[id].is_kept() : all[id].rule == slice::Rule::dropped;
      if (adds && own.pieces[id].origin != slice::Origin::main) all[id] = slice[id];
    }
  }
  return all;
}

std::string SourceGroup::header_for(const slice::Slice& slice) const {
  // The sources keep their own namespaces and pragmas.
  slice::Unit headers = unit();
  for (slice::Piece& piece : headers.pieces) {
    if (piece.origin == slice::Origin::main) piece.form = slice::Form::name_expression;  // This form has no text.
  }
  slice::Locator locator(headers);
  std::erase_if(headers.lasting_pragmas, [&](slice::TextSpan pragma) {
    return headers.files.at(locator.at(pragma.begin).file) == members_[0].shared.name();
  });
  const std::string text = headers::standalone_text(headers, slice);
  const toolkit::Options& options = members_[0].own.requested;
  return concat(before_slice_, options.line_info || options.debug ? text : slice::make_readable(text), after_slice_);
}

toolkit::Program SourceGroup::program_with(const Member& member, const std::string& header) {
  headers::TranslationUnit input = member.own;
  headers::use_exact_header(input, header, "the header");
  return input.stock_program();
}

std::string SourceGroup::first_difference(const std::string& header) const {
  // The variables that a source declares are roots. The others are constants that instantiating a template left behind.
  const auto may_be_absent = [](const image::PtxDefinition& absent) {
    return absent.kind == image::PtxDefinition::Kind::variable;
  };
  for (const Member& member : members_) {
    const toolkit::ProgramOutput output = context_.nvrtc().compile(program_with(member, header));
    if (!output.succeeded()) return concat(member.own.name(), " does not compile with it:\n", trim(output.log));
    const Verification verification =
        image::compare_ptx(member.stock_ptx, output.ptx, may_be_absent, members_.size() > 1);
    if (!verification.differences.empty()) return concat(member.own.name(), ": ", verification.differences[0]);
  }
  return {};
}

}  // namespace whittle::clang_tool
