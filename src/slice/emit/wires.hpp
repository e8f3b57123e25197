#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "slice/reach/reach.hpp"

// A wire stands in for a body, and cannot be used without a hard error, not even in a SFINAE test:
//
//     template <class T> struct Box { static_assert(sizeof(Box*) == 0, "whittle_wire_7"); };
//     template <int N> int f() { static_assert(((void)N, false), "whittle_wire_8"); }
//     template <class T> constexpr bool v = {::__whittle_wire<sizeof(T*) == 0, struct whittle_wire_9>::value};
//     inline int plain();   // NVRTC reports that it "was referenced but not defined"

namespace whittle::slice {

/// Returns what takes the place of a wired piece's body.
std::string wire_for(const Unit& unit, PieceId id);

/// The listing names this template with `true` and the number of a set, if the set's operators were candidates.
inline constexpr std::string_view kOperandProbe = "__whittle_operand_probe";

/// Returns the operator templates that go before the first piece of an operator set.
std::string operand_check_for(const Unit& unit, PieceId id, OperandCheck check);

/// Returns the declarations that the slice's wires need before them.
std::string wire_support(const Unit& unit, const Slice& slice);

/// A pragma or an option can turn the error of a Wire::declaration into a warning. This directive turns it back.
/// It also makes an error of 825, the warning that NVRTC gives for a virtual function that is never defined.
inline constexpr std::string_view kRequireDefinitions = "\n#pragma nv_diag_error 114, 821, 825\n";

/// Returns the wired pieces that NVRTC's log of a failed compile complains of.
std::vector<PieceId> find_tripped_wires(const Unit& unit, const Slice& slice, std::string_view log);

/// Returns a function template that has the name of the piece and matches no call.
std::string placeholder_for(const Unit& unit, PieceId id);

}  // namespace whittle::slice
