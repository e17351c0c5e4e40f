#pragma once
#include <string>
#include <vector>

#include "corpus/inputs.hpp"
#include "corpus/store/finding.hpp"

namespace convfuzz::cli {

/// In the verdict's colour, when standard output is a terminal and NO_COLOR is not set.
std::string painted(Verdict verdict);
/// Prints rows with their columns aligned.
void print_table(const std::vector<std::vector<std::string>>& rows);
void print_json(const Json& json);
/// "crash on 6.0.1, 8.0.1; ok on 22.1.8"
std::string describe(const VersionTable& versions);
/// "3 no_main, 1 lacks_instruction"
std::string describe(const NotRunCounts& counts);
/// What `llc` takes when it is given none is "generic".
inline std::string cpu_name(const std::string& cpu) { return cpu.empty() ? "generic" : cpu; }
/// "x86 haswell -fma"
std::string describe_target(const Configuration& target);
/// On standard error.
void print_remarks(const Remarks& remarks);
/// The fields `errors` and `notes`.
Json remarks_json(const Remarks& remarks);

/// Progress on standard error: one line that is redrawn on a terminal, and otherwise a plain line now and then.
class StatusLine {
 public:
  StatusLine();
  ~StatusLine() { clear(); }
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;

  void show(const std::string& text);
  /// A line that stays.
  void announce(const std::string& text);

 private:
  void clear();

  bool live_;
  bool shown_ = false;
  double next_;
};

}  // namespace convfuzz::cli
