// Cutting a tile into launches that fill the device, and setting their lanes up.
#pragma once

#include <functional>

#include "gpu/context.hpp"
#include "gpu/generator_kernels.hpp"

namespace rngcount::gpu {

// The kernels that suit the job's generator and streams on this device.
GeneratorKernels kernels_for(const Job& job, const Device& device);

// Loads the kernels and takes the memory that set lanes up, so that no tile waits for either.
void preload(Context& context, const LaneSetup& setup);

// The job's streams as a kernel takes them, for one launch over this tile. Under a rule, that lists
// the starts of the tile's streams on the device.
Streams streams_for_launch(Context& context, const Job& job, const Tile& tile);

// Calls `launch(lanes, blocks)` for parts that make up the tile.
void for_each_launch(Context& context, const Job& job, const Tile& tile, const Function& function,
                     const LaunchShape& shape,
                     const std::function<void(const Lanes&, u64)>& launch);

// The tiles that suit a kernel which fills the device. A scanned word has a `cost` of 1.
TileHints device_hints(const Device& device, u64 cost);

}  // namespace rngcount::gpu
