# cmake -DROOT=src -DHEADERS=a.hpp,b.cuh -DOUTPUT=file.cpp -P embed_headers.cmake
# Writes the definition of embedded_headers().
string(REPLACE "," ";" headers "${HEADERS}")
set(rows "")
foreach(header IN LISTS headers)
  file(READ "${ROOT}/${header}" text)
  string(APPEND rows "{\"${header}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"toolchain/headers.hpp\"

std::span<const rngcount::EmbeddedHeader> rngcount::embedded_headers() {
static constexpr EmbeddedHeader headers[] = {
${rows}};
return headers;
}
")
