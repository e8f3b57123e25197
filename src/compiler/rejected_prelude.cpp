#include "compiler/rejected_prelude.hpp"

#include "headers/header_index.hpp"

namespace whittle::compiler {

RejectedPrelude::RejectedPrelude(const headers::TranslationUnit& input, AttemptInputs& inputs, cache::Cache& cache)
    : inputs_(inputs),
      cache_(cache),
      prelude_(slice::find_prelude(input.source)),
      key_of_hint_(
          Hasher().add("rejected").add(headers::IndexCache(cache, input, prelude_).key_without_defines()).finish()) {}

std::optional<Digest> RejectedPrelude::key_of_fact() {
  if (!inputs_.host_compiler()) return std::nullopt;
  const headers::TranslationUnit input =
      inputs_.input_for({.dialect = Dialect::nvcc, .strips_byte_order_marks = false});
  const headers::IndexCache indexes(cache_, input, prelude_);
  const cache::Cached<headers::HeaderIndex> index = indexes.find();
  if (!index) return std::nullopt;
  Hasher hasher;
  return hasher.add(key_of_hint_)
      .add(indexes.key_for(index.value->vocabulary))
      .add(index.dependencies->digest())
      .finish();
}

bool RejectedPrelude::is_known() {
  const std::optional<Digest> key =
      prelude_.length != 0 && cache_.find_note(key_of_hint_) ? key_of_fact() : std::nullopt;
  return key && cache_.find_note(*key);
}

void RejectedPrelude::remember() {
  const std::optional<Digest> key = key_of_fact();
  if (!key) return;
  for (const Digest& known : {*key, key_of_hint_}) cache_.insert_note(known, "rejected");
}

}  // namespace whittle::compiler
