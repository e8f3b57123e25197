#pragma once

#include <deque>
#include <memory>

#include "compile/exact_header.hpp"
#include "compile/parsed_source.hpp"
#include "invocation.hpp"
#include "slice/reach.hpp"

namespace whittle::ahead {

/// Sources that are to share one header. Each is parsed over the includes of all, so that the pieces of the headers
/// have the same ids in every unit.
class Family {
 public:
  struct Member {
    compile::Job own;     ///< The file as it is.
    compile::Job shared;  ///< Over the family's includes.
    std::string stock_ptx{};
    std::unique_ptr<compile::ParsedSource> parsed{};
  };

  /// Throws CompileError where a file does not compile, and a usage Error where the files cannot share a header.
  Family(const std::vector<Invocation>& invocations, const std::vector<std::string>& kernels);

  const std::deque<Member>& members() const { return members_; }
  const slice::Unit& unit() const { return members_[0].parsed->unit(); }
  const compile::Workshop& workshop() const { return workshop_; }

  /// Over unit(): whatever any member reaches in the headers.
  slice::Slice reach(const std::vector<bool>& never_chosen) const;
  std::string header_for(const slice::Slice& slice) const;
  /// Compiles each member with the header. Empty if every function equals stock NVRTC's.
  std::string first_difference(const std::string& header) const;
  /// The member with the header in place of its includes.
  static toolkit::Program program_with(const Member& member, const std::string& header);

 private:
  void add_member(const Invocation& invocation, const std::vector<std::string>& kernels);
  void share_includes();

  toolkit::Installation installation_ = toolkit::find_installation({});
  cache::Cache cache_{{.use_disk = false, .shared = "none"}};
  compile::Timeline timeline_;
  compile::Workshop workshop_{installation_, toolkit::Nvrtc::load(installation_), cache_, timeline_, {}, false};
  std::deque<Member> members_;
  std::string before_slice_;
  std::string after_slice_;
};

}  // namespace whittle::ahead
