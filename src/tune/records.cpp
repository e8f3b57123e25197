#include "tune/records.hpp"

#include "toolkit/developer_tool.hpp"

namespace whittle::tuner {

Rigour Rigour::of(const TuneRequest& request) {
  Hasher tolerances;
  bool has_reference = true;
  for (const TuneOutput& output : request.outputs) {
    if (output.compare == Compare::unchanged || output.compare == Compare::none) continue;
    tolerances.add(encode(output.compare)).add(encode(output.rtol)).add(encode(output.atol));
    has_reference &= output.expected || request.reference;
  }
  return {tolerances.finish(), has_reference, request.max_variants, static_cast<uint64_t>(request.max_time.count())};
}

bool Rigour::covers(const Rigour& wanted) const {
  const auto allows = [](uint64_t limit, uint64_t wanted_limit) {
    return limit == 0 || (wanted_limit != 0 && wanted_limit <= limit);
  };
  return tolerances == wanted.tolerances && (has_reference || !wanted.has_reference) &&
         allows(max_variants, wanted.max_variants) && allows(max_milliseconds, wanted.max_milliseconds);
}

Digest problem_key(const TuneRequest& request, std::string_view device_name) {
  Hasher hasher;
  hasher.add("tuning 1").add(device_name).add(request.problem).add(encode(request.flush_l2));
  for (const TuneOutput& output : request.outputs) {
    if (request.problem.empty()) hasher.add(output.memory.size());
  }
  return hasher.finish();
}

std::string Records::find_bytes(const Digest& key) {
  if (ignores_stored_) return {};
  return cache_.find_shared(cache::EntryKind::tuning, key).value_or(cache::SliceEntry()).payload;
}

void Records::insert_bytes(const Digest& key, const std::string& bytes) {
  if (!toolkit::is_under_developer_tool()) cache_.insert_shared(cache::EntryKind::tuning, key, bytes);
}

}  // namespace whittle::tuner
