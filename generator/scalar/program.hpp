#pragma once
#include "generator/functions/kernel_writer.hpp"

// The source `scalar`: the code around loops, with its branches, memory accesses and calls.
namespace convfuzz::scalar {

using namespace functions;

class Program {
 public:
  explicit Program(KernelWriter& kernel) : k(kernel) {}

  /// Gives what the kernel returns.
  Value write();

 private:
  // In source.cpp.
  Type draw_type();
  Type draw_integer();
  /// A fixed vector that fills one or two registers, or half of one.
  Type draw_vector();
  Value leaf(Type type);
  Value expression();
  Value expression(Type type);
  Value condition();
  /// Makes a value visible, and now and then a result.
  void note(const Value& value);
  void write_statements(int count);
  void compute() { note(expression()); }
  void branch();
  void choose();
  void loop();
  void crowd_registers();

  // In memory.cpp.
  /// An address in the kernel's bytes, mostly beside or over the last one.
  Value nearby(Type type);
  /// `&array[x & mask]` in one of the forms that addressing modes take.
  Value indexed(Type type);
  /// An index that is left narrow has its sign extended by the address.
  Value as_index(const Value& value, bool with_sign);
  void access();
  void store_pieces();
  void load_pieces();
  void copy_bytes();
  void use_stack();
  void use_lanes();
  void update_atomically();

  // In calls.cpp.
  void call();

  KernelWriter& k;
  std::optional<Value> bytes_;
  int last_end_ = 0;
  int depth_ = 0;
  int helpers_ = 0;
};

}  // namespace convfuzz::scalar
