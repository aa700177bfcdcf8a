// Clocks the Verilated core, and stands in for its memory: one that answers in a clock.

#include <cerrno>
#include <cstdint>
#include <cstring>
#include <vector>

#include "Vcore.h"
#if VM_TRACE
#include "verilated_vcd_c.h"
#endif

#define EXPORT extern "C" __attribute__((visibility("default")))

namespace {

// `olddog_hw.images.core.NODE`
struct Node {
    uint64_t toggle;
    uint32_t bit, low, high;
};

// `olddog_hw.isa`
constexpr uint16_t CONTROL = 0x100;
constexpr int TOGGLE_BITS = 33, INDEX_BITS = 5, NODE_BITS = 26;

enum Status { RUNNING, DONE, OUT_OF_BOUNDS };

// Of the exchange under way. `olddog_sim.verilator.device._Progress`
struct Progress {
    uint64_t clocks;
    const uint16_t* output;
    size_t output_count;
};

struct SingleThreaded : VerilatedContext {
    SingleThreaded() {
        threads(1);
        traceEverOn(VM_TRACE);
    }
};

#if VM_TRACE
// Verilator hangs or ends the process when a write fails, so it is not told.
struct WaveformFile : VerilatedVcdFile {
    int failure = 0;

    ssize_t write(const char* bytes, ssize_t count) override {
        if (failure) return count;
        const ssize_t written = VerilatedVcdFile::write(bytes, count);
        if (written >= 0 || errno == EAGAIN || errno == EINTR) return written;
        failure = errno;
        return count;
    }
};
#endif

struct Bench {
    SingleThreaded context;
    Vcore core{&context};
#if VM_TRACE
    WaveformFile file;
    VerilatedVcdC waveform{&file};
#endif
    std::vector<uint64_t> rows;
    std::vector<Node> nodes;
    std::vector<uint16_t> input, output;
    size_t sent = 0, replies_due = 0;
    uint64_t clocks = 0, started = 0;
    Progress progress{};

    void settle(bool clock) {
        core.clk = clock;
        core.eval();
#if VM_TRACE
        waveform.dump(10 * (2 * clocks + clock));
#endif
    }

    // False if the core reached outside its memory.
    bool tick() {
        core.i_valid = !core.rst && sent < input.size();
        core.i_payload = core.i_valid ? input[sent] : 0;
        settle(false);

        sent += core.i_valid && core.i_ready;
        if (core.o_valid && !core.rst) {
            output.push_back(core.o_payload);
            replies_due -= replies_due && core.o_payload >= CONTROL;
        }
        const bool wants_row = core.memory_rows_enable && !core.rst;
        const bool wants_node = core.memory_nodes_enable && !core.rst;
        const size_t row = core.memory_rows_row, node = core.memory_nodes_index;
        if ((wants_row && row >= rows.size()) || (wants_node && node >= nodes.size())) return false;
        if (wants_row && core.memory_rows_write_bytes) write(rows[row]);

        settle(true);
        if (wants_row) core.memory_rows_data = rows[row];
        if (wants_node) show(nodes[node]);
        ++clocks;
        return true;
    }

    void write(uint64_t& row) {
        uint64_t mask = 0;
        for (int lane = 0; lane < 8; ++lane)
            if (core.memory_rows_write_bytes >> lane & 1) mask |= uint64_t{0xFF} << 8 * lane;
        row = (row & ~mask) | (core.memory_rows_write_data & mask);
    }

    // `olddog_hw.memory.node_format.NodeFormat`
    void show(const Node& node) {
        static_assert(TOGGLE_BITS + INDEX_BITS + NODE_BITS == 64, "the high pointer is the third word");
        core.memory_nodes_data[0] = uint32_t(node.toggle);
        core.memory_nodes_data[1] = uint32_t(node.toggle >> 32) | node.bit << 1 | node.low << 6;
        core.memory_nodes_data[2] = node.high;
    }
};

}  // namespace

// Null if the waveform cannot be written.
EXPORT Bench* bench_open([[maybe_unused]] const char* waveform) {
    auto* bench = new Bench;
    bench->core.o_ready = 1;
    bench->core.memory_stall = 0;
#if VM_TRACE
    bench->core.trace(&bench->waveform, 99);
    bench->waveform.open(waveform);
    if (!bench->waveform.isOpen()) {
        delete bench;
        return nullptr;
    }
#endif
    return bench;
}

// The `errno` with which the waveform was cut short, or 0.
EXPORT int bench_close(Bench* bench) {
    // Verilator finds the context through a thread-local, which another bench may have taken.
    Verilated::threadContextp(&bench->context);
    bench->core.final();
    int failure = 0;
#if VM_TRACE
    bench->waveform.close();
    failure = bench->file.failure;
#endif
    delete bench;
    return failure;
}

EXPORT void bench_boot(Bench* bench, const char* rows, size_t bytes, const Node* nodes,
                       size_t count) {
    bench->rows.resize(bytes / 8);
    std::memcpy(bench->rows.data(), rows, bytes);
    bench->nodes.assign(nodes, nodes + count);
    bench->core.rst = 1;
    bench->tick();
    bench->core.rst = 0;
}

EXPORT const Progress* bench_progress(const Bench* bench) { return &bench->progress; }

EXPORT int bench_go_on(Bench* bench, uint64_t most_clocks) {
    Verilated::threadContextp(&bench->context);
    for (; bench->replies_due && most_clocks; --most_clocks)
        if (!bench->tick()) return OUT_OF_BOUNDS;
    bench->progress = {bench->clocks - bench->started, bench->output.data(), bench->output.size()};
    return bench->replies_due ? RUNNING : DONE;
}

// One call serves a whole token: after a model's forward pass, each finds the caches cold.
EXPORT int bench_exchange(Bench* bench, const uint16_t* symbols, size_t count, size_t replies,
                          uint64_t most_clocks) {
    bench->input.assign(symbols, symbols + count);
    bench->output.clear();
    bench->sent = 0;
    bench->replies_due = replies;
    bench->started = bench->clocks;
    return bench_go_on(bench, most_clocks);
}
