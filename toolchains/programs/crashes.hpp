#pragma once

namespace convfuzz::worker {

/// Makes a crash or an `LLVM ERROR` leave in the log what llc would, and end the process. LLVM must have been started.
void handle_crashes();

}  // namespace convfuzz::worker
