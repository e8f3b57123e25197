#include "compiler/plan.hpp"

#include "helpers.hpp"

namespace whittle::testing {
namespace {

compiler::Plan plan_for(Request request, compiler::Caller caller = compiler::Caller::library,
                        const toolkit::NvrtcRelease& nvrtc = {13, 0, {90}}) {
  request.source = "int x;";
  request.arch = "sm_90";
  compiler::Job job(request, {}, caller);
  job.fit_to(nvrtc);
  return make_plan(job);
}

std::string attempts_of(const compiler::Plan& plan) {
  std::vector<std::string> names;
  constexpr std::array kDialects{"", "/nvcc", "/stand-ins"};
  for (const compiler::Attempt& attempt : plan.attempts)
    if (!attempt.needs_byte_order_marks)
      names.push_back(concat(to_string(attempt.header_mode), kDialects.at(static_cast<size_t>(attempt.dialect))));
  return join(names, " ");
}

TEST(Plan, TriesNvccsDialectLastAndOnlyForSlicedHeadersWithoutStrict) {
  EXPECT_EQ(attempts_of(plan_for({})), "sliced stock sliced/nvcc stock/nvcc sliced/stand-ins stock/stand-ins");
  EXPECT_EQ(attempts_of(plan_for({.as_nvcc = true})), "sliced/nvcc stock/nvcc sliced/stand-ins stock/stand-ins");
  EXPECT_EQ(attempts_of(plan_for({.options = {"--extended-lambda"}})), attempts_of(plan_for({.as_nvcc = true})));
  EXPECT_EQ(attempts_of(plan_for({}, compiler::Caller::untrusted)), "sliced stock sliced/stand-ins stock/stand-ins");
  EXPECT_EQ(attempts_of(plan_for({.strict = true})), "sliced stock");
  EXPECT_EQ(attempts_of(plan_for({.header_mode = HeaderMode::stock})), "stock");
  EXPECT_EQ(attempts_of(plan_for({.header_mode = HeaderMode::minimal})), "minimal");
}

TEST(Plan, SaysWhyItStartsInAnotherMode) {
  const compiler::Plan old_nvrtc =
      plan_for({.header_mode = HeaderMode::minimal}, compiler::Caller::library, {12, 3, {90}});
  EXPECT_EQ(attempts_of(old_nvrtc), attempts_of(plan_for({})));
  EXPECT_TRUE(has_text(old_nvrtc.fallback_reason, "12.4"));
  const compiler::Plan with_files = plan_for({.options = {"--pch"}});
  EXPECT_EQ(attempts_of(with_files), "stock");
  EXPECT_TRUE(has_text(with_files.fallback_reason, "--pch"));
}

TEST(Plan, AddsNoOptionWhereTheCubinMustBeNvrtcsOwn) {
  EXPECT_TRUE(plan_for({}).measurements.resources);
  EXPECT_FALSE(plan_for({.header_mode = HeaderMode::stock}).measurements.resources);
  const compiler::Plan drop_in = plan_for({.strict = true}, compiler::Caller::drop_in);
  EXPECT_EQ(attempts_of(drop_in), "sliced stock");
  EXPECT_FALSE(drop_in.measurements.resources || drop_in.measurements.phase_times || drop_in.describes_kernels);
}

}  // namespace
}  // namespace whittle::testing
