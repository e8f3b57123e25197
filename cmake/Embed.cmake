# Writes OUTPUT, which defines NAMESPACE::FUNCTION() as the files of FOLDER by their names. If HASHED lists folders,
# it also defines build_identity() as a hash of those and of FOLDER. Run with -P.
file(GLOB_RECURSE names RELATIVE "${FOLDER}" "${FOLDER}/*")
set(table "")
foreach(name IN LISTS names)
  file(READ "${FOLDER}/${name}" text)
  string(APPEND table "      {\"${name}\", R\"whittle(${text})whittle\"},\n")
endforeach()

set(code "const std::map<std::string_view, std::string_view>& ${FUNCTION}() {
  static const auto* const files = new std::map<std::string_view, std::string_view>{
${table}  };
  return *files;
}
")

if(HASHED)
  set(hashes "${table}")
  foreach(folder IN LISTS HASHED)
    file(GLOB_RECURSE sources "${folder}/*")
    foreach(source IN LISTS sources)
      file(SHA256 "${source}" hash)
      string(APPEND hashes "${hash}")
    endforeach()
  endforeach()
  string(SHA256 identity "${hashes}")
  string(APPEND code "std::string_view build_identity() { return \"${identity}\"; }\n")
endif()

file(WRITE "${OUTPUT}" "#include <map>\n#include <string_view>\n\nnamespace ${NAMESPACE} {\n${code}}\n")
