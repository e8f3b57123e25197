#include "image/movable_log.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "image/diagnostics.hpp"
#include "support/text.hpp"

namespace whittle::image {
namespace {

using Spelling = MovableLog::Spelling;

constexpr std::string_view kAtLine = "at line ";
/// Each position costs a pass over the slice.
constexpr size_t kMostPositions = 500;

/// Removes the number that `text` starts with, and returns it. Returns 0 if there is none.
uint32_t take_number(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return parse_number<uint32_t>(digits).value_or(0);
}

/// Cuts a log at its positions.
class PositionReader {
 public:
  explicit PositionReader(std::string_view written_slice)
      : table_(written_slice), slice_spells_phrase_(contains(written_slice, kAtLine)) {}

  /// Returns false if the line may hold a position that was not understood.
  bool read(std::string_view line) {
    if (const std::string_view file = file_at_start_of(line, "("); !file.empty()) {
      if (parse_heading(line)) heading_file_ = file;
      nearest_file_ = file;
      line.remove_prefix(file.size() + 1);
      if (!add(Spelling::heading, {file, take_number(line)}) || !line.starts_with("): ")) return false;
      line.remove_prefix(1);
    }
    // A message may quote a string of the user's, as that of [[deprecated]].
    if (slice_spells_phrase_ && contains(line, kAtLine)) return false;
    while (contains(line, kAtLine)) {
      if (!copy_plain(before(line, kAtLine))) return false;
      line = after(line, kAtLine);
      const uint32_t number = take_number(line);
      const bool has_file = line.starts_with(" of ");
      const std::string_view file = has_file ? file_at_start_of(line.substr(4), "") : heading_file_;
      if (!has_file && nearest_file_ != heading_file_) return false;
      if (!add(has_file ? Spelling::line_of_file : Spelling::line_alone, {file, number})) return false;
      line.remove_prefix(has_file ? 4 + file.size() : 0);
    }
    return copy_plain(line);
  }

  void copy(std::string_view text) { pending_ += text; }
  std::pair<std::vector<MovableLog::Position>, std::string> take() && {
    return {std::move(positions_), std::move(pending_)};
  }

 private:
  std::string_view file_at_start_of(std::string_view text, std::string_view follower) const {
    std::string_view longest;
    for (const std::string& file : table_.files()) {
      if (file.size() > longest.size() && text.starts_with(file) && text.substr(file.size()).starts_with(follower))
        longest = file;
    }
    return longest;
  }

  bool add(Spelling spelling, slice::FileLine where) {
    positions_.push_back({std::exchange(pending_, {}), spelling, std::string(where.file), table_.tokens_on(where)});
    return !where.file.empty() && !positions_.back().tokens.empty() && positions_.size() <= kMostPositions;
  }

  bool copy_plain(std::string_view text) {
    copy(text);
    for (size_t digit = 1; digit < text.size(); ++digit) {
      std::string_view rest = text.substr(digit);
      const std::string_view head = text.substr(0, digit);
      if ((head.ends_with("line ") || head.ends_with('(')) && take_number(rest) != 0 &&
          (head.ends_with("line ") || rest.starts_with("):")))
        return false;
    }
    const auto is_named = [text](const std::string& file) { return !file.empty() && contains(text, file); };
    return std::ranges::none_of(table_.files(), is_named);
  }

  const slice::LineTable table_;
  const bool slice_spells_phrase_;
  std::string_view heading_file_;
  std::string_view nearest_file_;  ///< A note under a heading has a position of its own.
  std::vector<MovableLog::Position> positions_;
  std::string pending_;
};

}  // namespace

std::optional<MovableLog> MovableLog::from(std::string_view log, std::string_view written_slice) {
  MovableLog movable;
  if (log.empty()) return movable;
  PositionReader reader(written_slice);
  const std::vector<std::string_view> lines = split(log, '\n');
  for (size_t i = 0; i < lines.size(); ++i) {
    if (i != 0) reader.copy("\n");
    // The lines that ptxas names are those of the PTX.
    const bool quotes_source = i + 1 < lines.size() && trim(lines[i + 1]) == "^";
    if (quotes_source || lines[i].starts_with("ptxas ")) {
      reader.copy(lines[i]);
    } else if (!reader.read(lines[i])) {
      return std::nullopt;
    }
  }
  std::tie(movable.positions_, movable.rest_) = std::move(reader).take();
  return movable;
}

std::optional<std::string> MovableLog::print_for(std::string_view written_slice) const {
  if (positions_.empty()) return rest_;
  const slice::LineTable table(written_slice);
  std::map<std::string_view, std::string_view> new_names;
  std::map<std::string_view, std::string_view> old_names;
  std::string log;
  for (const Position& position : positions_) {
    const std::optional<slice::FileLine> now = table.line_of(position.tokens);
    // NVRTC leaves a file's name out where it is the heading's, so files may be renamed but not split or joined.
    if (!now || new_names.try_emplace(position.file, now->file).first->second != now->file ||
        old_names.try_emplace(now->file, position.file).first->second != position.file)
      return std::nullopt;
    log += position.text_before;
    log += position.spelling == Spelling::heading ? concat(now->file, "(", now->line, ")") : concat(kAtLine, now->line);
    if (position.spelling == Spelling::line_of_file) log += concat(" of ", now->file);
  }
  return log + rest_;
}

}  // namespace whittle::image
