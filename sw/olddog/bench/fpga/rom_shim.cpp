// Offers a Verilated ROM an address on every clock, and takes each word as it comes.

#include <cstdint>

#include "Volddog_rom.h"

// The clocks that it took, or 0 if the words had not all come after `most_clocks`.
extern "C" __attribute__((visibility("default"))) uint64_t rom_run(const uint64_t* addresses,
                                                                   uint64_t* words, size_t count,
                                                                   uint64_t most_clocks) {
    VerilatedContext context;
    context.threads(1);
    Volddog_rom rom{&context};
    const auto clock_to = [&rom](bool level) {
        rom.clk = level;
        rom.eval();
    };
    rom.rst = 1;
    clock_to(0);
    clock_to(1);
    rom.rst = 0;
    rom.o_ready = 1;

    size_t taken = 0, given = 0;
    for (uint64_t clocks = 1; clocks <= most_clocks; ++clocks) {
        rom.i_valid = taken < count;
        if (rom.i_valid) rom.i_payload = addresses[taken];
        clock_to(0);
        taken += rom.i_valid && rom.i_ready;
        if (rom.o_valid) words[given++] = rom.o_payload;
        if (given == count) return clocks;
        clock_to(1);
    }
    return 0;
}
