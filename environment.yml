# Everything that scripts/run and scripts/test need, without root:
#   conda env create -f environment.yml && conda activate rngcount
name: rngcount
channels:
  - conda-forge
dependencies:
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - cli11
  - fmt
  - libboost-devel
  - libhwy
  - nlohmann_json
  # The GPU back end. Leave these out to build for the CPU alone.
  - cuda-version 13.0.*
  - cuda-nvcc
  - cuda-cudart-dev
  - cuda-cudart-static
  - cuda-nvrtc-dev
  - libcurand-dev
  # rngcount-mpi
  - openmpi
  # The tests and scripts
  - catch2
  - gnuplot
  - jq
  - python >=3.11
