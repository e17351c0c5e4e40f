#include "ir/model/type.hpp"

#include <algorithm>
#include <mutex>

namespace convfuzz::ir {

Type Type::composite(Kind kind, Parts parts) {
  struct Hash {
    size_t operator()(const Parts& of) const {
      size_t hash = of.name.hash() + of.count;
      for (const Type member : of.members) hash = hash * 131 + std::hash<Type>()(member);
      return hash;
    }
  };
  static std::mutex mutex;
  static auto& all = *new std::unordered_set<Parts, Hash>;  // Never destroyed, like the spellings of names.
  const std::scoped_lock lock(mutex);
  return {kind, kind == Kind::pointer ? 64 : 0, 0, false, &*all.insert(std::move(parts)).first};
}

Type Type::pointer_to(Type pointee) { return composite(Kind::pointer, {{pointee}}); }
Type Type::array(int64_t count, Type element) { return composite(Kind::array, {{element}, count}); }

Type Type::structure(std::vector<Type> fields, bool packed) {
  return composite(Kind::structure, {std::move(fields), 0, packed});
}

Type Type::function(Type result, std::vector<Type> parameters, bool variadic) {
  parameters.insert(parameters.begin(), result);
  return composite(Kind::function, {std::move(parameters), 0, variadic});
}

Type Type::transformed(const std::function<Type(Type)>& change) const {
  if (members().empty()) return change(*this);
  Parts changed = *parts;
  for (Type& member : changed.members) member = member.transformed(change);
  return change(with_element(composite(kind, std::move(changed))));
}

bool Type::contains(const std::function<bool(Type)>& test) const {
  return test(*this) || std::ranges::any_of(members(), [&](Type member) { return member.contains(test); });
}

}  // namespace convfuzz::ir
