# cmake -DROOT=src -DHEADERS=a.hpp,b.cuh -DOUTPUT=file.cpp -P embed_headers.cmake
# Writes the definition of gpu::embedded_headers().
string(REPLACE "," ";" headers "${HEADERS}")
set(rows "")
foreach(header IN LISTS headers)
  file(READ "${ROOT}/${header}" text)
  string(APPEND rows "{\"${header}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"gpu/nvrtc.hpp\"

std::span<const rngcount::gpu::EmbeddedHeader> rngcount::gpu::embedded_headers() {
static constexpr EmbeddedHeader headers[] = {
${rows}};
return headers;
}
")
