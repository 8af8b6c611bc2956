// The generators that have vector code of their own. Each file specialises `LaneSource`.

#include "cpu/tuned/mrg32k3a-inl.hpp"
#include "cpu/tuned/philox-inl.hpp"
#include "cpu/tuned/philox_first-inl.hpp"
#include "cpu/tuned/xoroshiro128p-inl.hpp"
#include "cpu/tuned/xorwow-inl.hpp"
