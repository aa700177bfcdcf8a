// Clocks a Verilated PicoRV32 until it traps. The memory answers the look-ahead port in a clock,
// so the processor never waits.

#include <cstdint>

#include "Vpeer.h"

// The clocks that it took, or 0 if it reached outside its memory or did not stop.
extern "C" __attribute__((visibility("default"))) uint64_t peer_run(uint32_t* memory, size_t words,
                                                                    uint64_t most_clocks) {
    VerilatedContext context;
    context.threads(1);
    Vpeer core{&context};
    for (uint64_t clocks = 0; clocks < most_clocks; ++clocks) {
        core.resetn = clocks > 1;
        core.clk = 0;
        core.eval();
        if (core.trap) return clocks;

        const bool reads = core.read, writes = core.write;
        const size_t at = core.address / 4;
        if ((reads || writes) && at >= words) return 0;
        if (writes) memory[at] = core.write_data;
        core.clk = 1;
        core.eval();
        if (reads) core.read_data = memory[at];
    }
    return 0;
}
