#include <random>
#include <set>

#include "helpers.hpp"

namespace whittle::testing {
namespace {

/// Writes a header in which a few names are declared again and again across namespaces, and a kernel that records
/// what lookup finds. Every use is in a SFINAE probe, so any program compiles, and a wrong slice changes a number.
class ProgramWriter {
 public:
  explicit ProgramWriter(unsigned seed) : random_(seed) {}

  Request write() {
    header_ =
        "#define D __device__ inline\ntemplate <class T> struct Trait { enum { v = 0 }; };\n"
        "namespace a { inline namespace v {} namespace detail {} } namespace b { namespace detail {} } namespace c "
        "{}\n";
    for (int i = 0; i < 60; ++i) add_declaration();
    std::string body;
    for (int i = 0; i < 5; ++i) body += concat("  out[", i, "] = ", add_probe(), ";\n");
    Request request =
        ptx_request(concat("#include \"generated.h\"\nextern \"C\" __global__ void probe(int* out) {\n", body, "}\n"));
    request.headers["generated.h"] = header_;
    request.options = {"-w"};
    return request;
  }

 private:
  std::string pick(const std::vector<std::string>& choices) { return choices[random_() % choices.size()]; }
  std::string any_space() { return pick({"", "a", "a::v", "a::detail", "b", "b::detail", "c"}); }
  static std::string qualified(const std::string& space, const std::string& name) {
    return concat(space.empty() ? "" : "::", space, "::", name);
  }

  /// Each text goes in once for a namespace.
  bool declare(const std::string& space, const std::string& head, const std::string& rest = "") {
    if (!declared_.insert(space + " " + head).second) return false;
    header_ += space.empty() ? concat(head, rest, "\n") : concat("namespace ", space, " { ", head, rest, " }\n");
    return true;
  }

  std::string any_class() {
    if (templates_.empty() || random_() % 3 != 0) return pick(classes_);
    return concat(pick(templates_), "<", random_() % 2 == 0 ? "int" : pick(classes_), ">");
  }

  void add_class(const std::string& space, const std::string& name) {
    const std::string other = classes_.empty() ? "int" : any_class();
    const std::string member =
        pick({"", "D operator int() const { return 1; }", concat("D ", name, "(", other, ") {}"),
              concat("D operator ", other, "() const { return {}; }"), concat("template <class T> D ", name, "(T) {}"),
              concat("D int f() const { return ", next_++, "; }"),
              concat("friend D int g(", name, ") { return ", next_++, "; }")});
    const std::string base = classes_.empty() || random_() % 4 != 0 ? "" : " : " + other;
    declare(space, concat("struct ", name, base, " { D ", name, "() {} ", member, " };"));
    classes_.push_back(qualified(space, name));
  }

  void add_function(const std::string& space) {
    const std::string name = pick({"f", "g", "operator+", "operator=="});
    std::string type =
        name.size() == 1 ? pick({"int", "double", any_class(), "T"}) : pick({any_class(), any_class(), "T"});
    if (!templates_.empty() && random_() % 3 == 0) type = pick(templates_) + "<T>";
    const bool is_template = type == "T" || type.ends_with("<T>");
    const std::string second = name.size() == 1 ? "" : ", " + pick({type == "T" ? any_class() : type, any_class()});
    declare(space, concat(is_template ? "template <class T> " : "", "D int ", name, "(", type, second, ")"),
            concat(" { return ", next_++, "; }"));
    functions_.emplace_back(space, name);
  }

  void add_declaration() {
    const std::string space = any_space();
    const auto kind = classes_.empty() ? 0 : random_() % 14;
    const std::string name = concat("N", next_++);
    if (kind < 3) {
      add_class(space, name);
    } else if (kind == 3) {
      declare(space, concat("template <class T> struct ", name, " { D ", name, "() {} ",
                            pick({"", concat("D ", name, "(T) {}")}), " };"));
      templates_.push_back(qualified(space, name));
    } else if (kind == 4) {
      const bool is_partial = !templates_.empty() && random_() % 2 == 0;
      declare("",
              is_partial ? concat("template <class T> struct Trait<", pick(templates_), "<T>>")
                         : concat("template <> struct Trait<", any_class(), ">"),
              concat(" { enum { v = ", next_++, " }; };"));
    } else if (kind == 5) {
      declare(space, concat("using namespace ::", pick({"a", "b", "c", "a::detail", "b::detail"}), ";"));
    } else if (kind == 6 && !functions_.empty()) {
      // Into a namespace of its own, where it cannot conflict.
      const auto& [from, function] = functions_[random_() % functions_.size()];
      declare(concat(space, space.empty() ? "" : "::", name),
              concat("using ", qualified(from, function), "; struct Local {};"));
      classes_.push_back(qualified(space, name + "::Local"));
    } else {
      add_function(space);
    }
  }

  std::string add_probe() {
    const std::string space = any_space();
    const std::string name = concat("probe", next_++);
    const std::string use = pick({"f(x)", "g(x)", "x + y", "x == y", "x.f()", "f(x) + g(y)", "int(Trait<X>::v)"});
    declare(space,
            concat("template <class X, class Y> D auto ", name, "(X x, Y y, int) -> decltype(int(", use, ")) { return ",
                   use, "; } template <class X, class Y> D int ", name, "(X, Y, long) { return -1; }"));
    return concat(qualified(space, name), "(", pick({any_class() + "()", any_class() + "()", "1"}), ", ", any_class(),
                  "(), 0)");
  }

  std::mt19937 random_;
  std::string header_;
  std::set<std::string> declared_;
  std::vector<std::string> classes_;
  std::vector<std::string> templates_;
  std::vector<std::pair<std::string, std::string>> functions_;
  int next_ = 100;
};

// WHITTLE_TEST_SEEDS=2000 makes a long run of it.
TEST(Slicer, GeneratedProgramsCompileAsWithStockHeaders) {
  const unsigned seeds = parse_number<unsigned>(environment("WHITTLE_TEST_SEEDS")).value_or(40);
  unsigned valid = 0;
  for (unsigned seed = 1; seed <= seeds; ++seed) {
    const Request request = ProgramWriter(seed).write();
    try {
      const Verification verification = private_compiler().verify(request);
      EXPECT_TRUE(verification.header_mode == HeaderMode::sliced && verification.differences.empty())
          << "seed " << seed << ": " << join(verification.differences, "\n")
          << private_compiler().compile(request).report().fallback_reason << "\n"
          << request.headers.at("generated.h") << request.source;
      ++valid;
    } catch (const CompileError&) {
      // An ambiguity outside a probe. Stock NVRTC must see it too.
      Request stock = request;
      stock.header_mode = HeaderMode::stock;
      EXPECT_THROW(private_compiler().compile(stock), CompileError) << seed;
    }
  }
  EXPECT_GT(valid, seeds * 3 / 4);
}

}  // namespace
}  // namespace whittle::testing
