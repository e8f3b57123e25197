#pragma once

#include "headers/user_headers.hpp"

namespace whittle::dialect {

/// Gives the source Whittle's own small headers in place of the standard ones, where the user has none of that name.
void use_stand_ins(headers::TranslationUnit& input, const headers::UserHeaders& user_headers);

}  // namespace whittle::dialect
