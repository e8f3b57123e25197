#pragma once

#include <deque>
#include <memory>

#include "headers/exact_header.hpp"
#include "headers/parsed_source.hpp"
#include "invocation.hpp"
#include "slice/reach/reach.hpp"

namespace whittle::clang_tool {

/// Sources that are to share one header. Each is parsed over the includes of all, so that the pieces of the headers
/// have the same ids in every unit.
class SourceGroup {
 public:
  struct Member {
    headers::TranslationUnit own;     ///< This is the file as it is.
    headers::TranslationUnit shared;  ///< This is the file over the includes of the whole group.
    std::string stock_ptx{};
    std::unique_ptr<headers::ParsedSource> parsed{};
  };

  /// Throws CompileError where a file does not compile, and a usage Error where the files cannot share a header.
  SourceGroup(const std::vector<Invocation>& invocations, const std::vector<std::string>& kernels);

  const std::deque<Member>& members() const { return members_; }
  const slice::Unit& unit() const { return members_[0].parsed->unit(); }
  const headers::CompileContext& context() const { return context_; }

  /// Returns the slice of unit() that holds whatever any member reaches in the headers.
  slice::Slice reach(const std::vector<bool>& never_chosen) const;
  std::string header_for(const slice::Slice& slice) const;
  /// Compiles each member with the header. Returns empty text if every function equals stock NVRTC's.
  std::string first_difference(const std::string& header) const;
  /// Returns the member's program, with the header in place of its includes.
  static toolkit::Program program_with(const Member& member, const std::string& header);

 private:
  void add_member(const Invocation& invocation, const std::vector<std::string>& kernels);
  void share_includes();

  toolkit::Installation installation_ = toolkit::find_installation({});
  cache::Cache cache_{{.use_disk = false, .shared = "none"}};
  Timeline timeline_;
  headers::CompileContext context_{installation_, cache_, timeline_, {}, false};
  std::deque<Member> members_;
  std::string before_slice_;
  std::string after_slice_;
};

}  // namespace whittle::clang_tool
