#include "slice/program_writer.hpp"

#include "support/text.hpp"

namespace whittle::testing {
namespace {

std::string qualified(const std::string& space, const std::string& name) {
  return concat(space.empty() ? "" : "::", space, "::", name);
}

/// What an inline namespace declares collides with what its parent does.
std::string family_of(const std::string& space) { return space == "a::v" ? "a" : space; }

}  // namespace

ProgramWriter::ProgramWriter(unsigned seed) : random_(seed) {
  header_ =
      "#define D __device__ inline\nstruct Root {}; enum Flag {}; template <class...> struct Box {}; template <auto> "
      "struct Val {};\n"
      "template <class T, int = 0> struct Trait { enum { v = 0 }; }; template <class T> constexpr int rank = "
      "sizeof(T);\n"
      "template <class T> __global__ void kernel(T*) {} template <class T> __device__ T* variable;\n"
      "namespace a { inline namespace v {} namespace detail {} } namespace b { namespace detail {} } namespace c {}\n";
  for (int i = 0; i < 60; ++i) add_declaration();
  for (size_t i = 0; i < kProbes; ++i) add_probe();
}

std::string ProgramWriter::source(size_t count) const {
  std::string text = "#include \"generated.h\"\nextern \"C\" __global__ void probe(int* out) {\n";
  text += "  extern __shared__ char smem[];\n  smem[*out] = 1;\n";
  for (size_t i = 0; i < count; ++i) text += concat("  out[", i, "] = ", probes_[i], ";\n");
  return text + "}\n";
}

bool ProgramWriter::declare(const std::string& space, const std::string& head, const std::string& rest) {
  if (!declared_.insert(concat(space, " ", head)).second) return false;
  header_ += space.empty() ? concat(head, rest, "\n") : concat("namespace ", space, " { ", head, rest, " }\n");
  return true;
}

std::string ProgramWriter::any_class() {
  if (!one_in(3)) return pick(classes_);
  const std::string name = any_template();
  return concat(name, "<", one_in(2) ? "int" : pick(classes_), ">");
}

std::string ProgramWriter::type_name(const std::string& space) {
  const std::string shared = pick({"Tile", "Value", "size", "type", "U"});
  return one_in(2) && declared_.insert(concat(family_of(space), " ", shared)).second ? shared : concat("N", next_++);
}

std::string ProgramWriter::returning_number() { return concat(" { return ", next_++, "; }"); }

void ProgramWriter::add_class(const std::string& space) {
  const std::string name = type_name(space);
  const std::string other = any_class();
  const std::string alias = name == "Value" ? "Tile" : "Value";
  const std::string body = returning_number();
  const std::string member =
      pick({"", "D operator int() const { return 1; }", concat("D ", name, "(", other, ") {}"),
            concat("D (", name, ")(", other, ") {}"),
            concat("using ", alias, " = ", other, "; D ", name, "(", alias, ") {}"),
            concat("D operator ", other, "() const { return {}; }"),
            "template <class T> D operator T() const { return {}; }", concat("template <class T> D ", name, "(T) {}"),
            concat("D int f() const", body), "D int f() const;",
            concat("template <class... T> D int (f)(T...) const", body), concat("D int operator()(int) const", body),
            concat("D int operator-() const", body), concat("friend D int g(", name, ")", body),
            concat("template <class T> friend D int operator+(", name, ", T)", body), "static constexpr int v = 3;"});
  const std::string attribute = pick({"", "", "alignas(16) ", "[[nodiscard]] "});
  const std::string base = one_in(4) ? " : " + any_class() : "";
  declare(space, concat("struct ", attribute, name, base, " { D ", name, "() {} ", member, " };"));
  if (member.ends_with("const;")) declare("", concat("D int ", qualified(space, name).substr(2), "::f() const"), body);
  classes_.push_back(qualified(space, name));
}

void ProgramWriter::add_class_template(const std::string& space) {
  const std::string name = type_name(space);
  const std::string body = concat(" { return sizeof(T) + ", next_++, "; }");
  const std::string member =
      pick({"", concat("D ", name, "(T) {}"), concat("D int f() const", body),
            concat("friend D int f(", name, ")", body), "D void* operator()(int) const { return (void*)kernel<T>; }",
            "D T* f() const { return variable<T>; }", "static constexpr int v = Trait<T>::v;"});
  declare(space, concat("template <class T> struct ", name, " { D ", name, "() {} ", member, " };"));
  templates_.push_back(qualified(space, name));
}

void ProgramWriter::add_alias(const std::string& space) {
  const std::string name = type_name(space);
  if (one_in(4)) {
    declare(space,
            concat("template <class T> using ", name, " = ", one_in(3) ? "::Root" : any_template() + "<T>", ";"));
    templates_.push_back(qualified(space, name));
    return;
  }
  const std::string other = any_class();
  declare(
      space,
      pick({concat("using ", name, " = ", other, ";"), concat("typedef ", other, " (", name, "), *P", next_, ";"),
            concat(other, " typedef ", name, ";"), concat("typedef struct { int v; } ", name, ";"),
            concat("using ", name, " = struct S", next_, " { template <class T> D operator T() { return {}; } };")}));
  ++next_;
  classes_.push_back(qualified(space, name));
}

void ProgramWriter::add_specialization() {
  const std::string number = concat(next_++);
  const std::string members = concat(" { enum { v = ", number, " }; };");
  const std::string type = any_class();
  switch (random_() % 5) {
    case 0:
      declare("", concat("template <class T> struct Trait<Box<T, ", type, ">>"), members);
      break;
    case 1:
      declare("", concat("template <int const Tile> struct Trait<", type, ", Tile>"), members);
      break;
    case 2:
      declare("", concat("template <> constexpr int rank<", type, ">"), concat(" = ", number, ";"));
      break;
    default:
      declare("", concat("template <> struct Trait<", type, ">"), members);
  }
}

void ProgramWriter::add_function(const std::string& space) {
  const std::string name = pick({"f", "g", "operator+", "operator==", "operator-"});
  const bool is_operator = name.size() > 1;
  const std::string generic = any_template();
  const std::string other = any_class();
  using Form = std::pair<std::string, std::string>;
  const std::vector<Form> forms{{"", is_operator ? other : pick({"int", "double", other})},
                                {"", concat("const ", other, "&")},
                                {"template <class T> ", "T"},
                                {"template <class T> ", generic + "<T>"},
                                {"template <class T = int> ", generic + "<T>"},
                                {"template <class... T> ", concat(other, ", Box<T>...")},
                                {"template <class T, T N> ", is_operator ? "Val<N>" : "Val<N>, Box<T> = {}"}};
  const auto& [header, first] = forms[random_() % forms.size()];
  const bool is_binary = is_operator && name != "operator-" && !first.ends_with("...");
  const std::string parameters = concat("(", first, is_binary ? ", " + any_class() : "", ")");
  if (!declared_.insert(concat(family_of(space), name, first.substr(0, 9), parameters)).second) return;
  const std::string specifiers =
      pick({"D", "D", "D constexpr", "static __device__", "__device__ __forceinline__", "D __noinline__"});
  const std::string declarator =
      pick({concat("int ", name, parameters), concat("int (", name, ")", parameters), concat("auto ", name, parameters),
            concat("auto ", name, parameters, " -> int")});
  const bool is_literal = specifiers != "D constexpr" || !header.empty();
  declare(space, concat(header, is_literal ? specifiers : "D", " ", declarator), returning_number());
  functions_.emplace_back(space, name);
}

/// Unused code that still changes the module.
void ProgramWriter::add_redeclaration(const std::string& space) {
  const std::string name = concat("r", next_++);
  const std::string head = concat("D int ", name, "()");
  const std::string type = any_class();
  switch (random_() % 5) {
    case 0:
      declare("", head,
              concat(" { extern __shared__ __align__(", 16 << random_() % 5, ") char smem[]; return *smem; }"));
      break;
    case 1:
      declare(space, head, concat(" { return kernel<", type, "> != nullptr; }"));
      break;
    case 2:
      declare(space, head, concat(" { return variable<", type, "> != nullptr; }"));
      break;
    default: {
      // These add an attribute to an overload of f, whose call then stays in the code.
      const std::string declaration = concat("__device__ __noinline__ int f(::", name, ");");
      declare("", concat("struct ", name, " {};"));
      declare(space, concat("D int f(::", name, ");"));
      declare(space, one_in(2) ? concat("struct Friend", name, " { friend ", declaration, " };")
                               : concat("D int block", name, "() { ", declaration, " return 0; }"));
      declare(space, concat("D int f(::", name, ")"), returning_number());
      classes_.push_back("::" + name);
    }
  }
}

void ProgramWriter::add_declaration() {
  const std::string space = any_space();
  const auto kind = random_() % 20;
  if (kind < 4) {
    add_class(space);
  } else if (kind == 4) {
    add_class_template(space);
  } else if (kind == 5) {
    add_alias(space);
  } else if (kind < 8) {
    add_specialization();
  } else if (kind == 8) {
    declare(space, concat("using namespace ::", pick({"a", "b", "c", "a::detail", "b::detail"}), ";"));
  } else if (kind == 9 && !functions_.empty()) {
    // It goes into a namespace of its own, where it cannot conflict.
    const auto& [from, function] = functions_[random_() % functions_.size()];
    const std::string inner = concat(space, space.empty() ? "" : "::", "n", next_++);
    declare(inner, concat("using ", qualified(from, function), "; struct Local {};"));
    classes_.push_back(qualified(inner, "Local"));
  } else if (kind == 10) {
    add_redeclaration(space);
  } else {
    add_function(space);
  }
}

void ProgramWriter::add_probe() {
  const std::string space = any_space();
  const std::string name = concat("probe", next_++);
  const std::string use =
      pick({"f(x)", "f(x)", "g(x)", "x + y", "x == y", "-x", "x.f()", "x(1)", "f(x) + g(y)", "f({}, x)", "X::v",
            "Trait<X>::v", "(Trait<X, 1>::v)", "rank<X>", "sizeof(typename X::Value)", "Trait<X, rank<Y> * 0>::v + 0"});
  declare(space, concat("template <class X, class Y> D auto ", name, "(X x, Y y, int) -> decltype(long(", use,
                        ")) { return long(", use, "); } template <class X, class Y> D int ", name,
                        "(X, Y, long) { return -1; }"));
  const std::string first = pick(
      {any_class() + "()", any_class() + "()", any_class() + "()", "1", "Val<3>()", "::Flag()", "Box<int, ::Root>()"});
  const std::string second = any_class();
  probes_.push_back(concat(qualified(space, name), "(", first, ", ", second, "(), 0)"));
}

}  // namespace whittle::testing
