// The hooks of an instrumented module. They make up memory as it is first read, and note what the call does.
#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>

#include "toolchains/programs/caller/serving.hpp"

namespace convfuzz::caller {
namespace {

using namespace ir::hooks;
using ir::Place;

constexpr uint64_t kLargestPage = 1 << 16, kMostInputs = 512;
// Around what a call has written, so that a stray store shows.
constexpr uint64_t kMargin = 128;

/// One span of addresses. It keeps its memory from call to call. Offsets are from its start.
struct Span {
  uint64_t capacity;
  char* before;
  uint8_t* marks;
  // Of the object that it now holds.
  uint64_t key, origin, begin, end, alignment;
  bool is_written, is_shifted;
  const Pin *pins, *pins_end;
};

struct Rounds {
  uint32_t now;
  uint8_t most;
};

const Exploration* plan;
const Pin *all_pins, *all_shifts;
std::array<Span, kMostObjects> spans;
uint64_t span_count, work, bytes_used, shared_span, shared_pointers, limit_low, limit_span;
Rounds* rounds;
Test* tests;
std::array<Input, kMostInputs> inputs;
uint64_t input_count;
std::array<float, 3 * kNoiseBytes / sizeof(float)> float_noise;
std::array<uint64_t, 3 * kNoiseBytes / sizeof(uint64_t)> bit_noise;
Random noise_random(0);

uint64_t start_of(const Span& span) { return kFirstAddress + (&span - spans.data()) * kSpan; }

template <class T>
void resize(T*& array, size_t from, size_t to, int fill) {
  auto* moved = static_cast<T*>(std::realloc(array, to * sizeof(T) + 1));
  if (moved == nullptr) std::_Exit(125);
  std::memset(static_cast<void*>(moved + from), fill, (to - from) * sizeof(T));
  array = moved;
}

void include(Span& span, uint64_t begin, uint64_t end) {
  bytes_used += (end > span.end ? end - span.end : 0) + (begin < span.begin ? span.begin - begin : 0);
  if (bytes_used > plan->most_bytes || end + 2 * kLargestPage > kSpan / 9 * 8) end_call(End::too_much_memory);
  span.begin = std::min(span.begin, begin);
  span.end = std::max(span.end, end);
  if (end + kLargestPage / 2 <= span.capacity) return;
  const uint64_t capacity = round_up(end + end / 8 + kLargestPage / 2, kLargestPage);
  map_at(start_of(span) + span.capacity, capacity - span.capacity);
  std::memset(at(start_of(span) + span.capacity), kFiller, capacity - span.capacity);
  resize(span.before, span.capacity, capacity, kFiller);
  resize(span.marks, span.capacity, capacity, 0);
  span.capacity = capacity;
}

const Pin* first_from(const Pin* begin, const Pin* end, Place place) {
  return std::lower_bound(begin, end, place, [](const Pin& pin, Place wanted) { return pin.place < wanted; });
}

/// Gives its address.
uint64_t open_object(uint64_t key) {
  if (span_count == kMostObjects) end_call(End::too_much_memory);
  Span& span = spans[span_count++];
  const Pin* shift = first_from(all_shifts, all_shifts + plan->shifts, {key});
  const bool is_shifted = shift != all_shifts + plan->shifts && shift->place.object == key;
  const uint64_t origin = kOrigin + (is_shifted ? shift->value : 0);
  span = {span.capacity, span.before, span.marks, key, origin, origin, origin, 1, false, is_shifted, nullptr, nullptr};
  span.pins = first_from(all_pins, all_pins + plan->pins, {key, INT64_MIN});
  span.pins_end = first_from(span.pins, all_pins + plan->pins, {key, INT64_MAX});
  include(span, origin, origin);
  return start_of(span) + origin;
}

uint64_t new_pointer(Place place, Role role) {
  if (role != Role::shareable || plan->sharing == 0 || Random(place.hash() ^ plan->sharing).percent(25))
    return open_object(place.pointee().object);
  if (shared_span == 0) shared_span = open_object(kShared);
  const uint64_t address = shared_span + plan->spacing * shared_pointers++;
  if ((address - kFirstAddress) / kSpan != (shared_span - kFirstAddress) / kSpan) end_call(End::too_much_memory);
  include(spans[(address - kFirstAddress) / kSpan], address % kSpan, address % kSpan);
  return address;
}

const Palette& palette_for(const Span& span, Access access) {
  if (access.role == Role::choice && plan->choices_are_data == 0) return plan->choices;
  if (access.role == Role::count && plan->counts_are_data == 0) return plan->counts;
  if (access.role == Role::stride && plan->counts_are_data == 0) return plan->strides;
  if (access.role == Role::amount && plan->counts_are_data == 0) return plan->amounts;
  return plan->data[Random(span.key ^ plan->seed).below(kPaletteSets)][static_cast<int>(access.lane)];
}

/// Draws the lanes of which some byte has not been touched.
template <class Word>
void draw(Span& span, uint64_t begin, uint64_t end, Access access) {
  const Palette& palette = palette_for(span, access);
  char* memory = at(start_of(span));
  const Word marks = Word(~Word{0}) / 0xff * static_cast<uint8_t>(access.lane) | kStartsLane;
  for (uint64_t offset = begin; offset + sizeof(Word) <= end; offset += sizeof(Word)) {
    if (span.marks[offset] != 0 && span.marks[offset + sizeof(Word) - 1] != 0) continue;
    const Place place{span.key, static_cast<int64_t>(offset - span.origin)};
    const Pin* pin = first_from(span.pins, span.pins_end, place);
    uint64_t value = palette[(place + static_cast<int64_t>(plan->seed >> 1)).hash() % palette.size()];
    if (limit_span != 0) value = limit_low + Word(value - limit_low) % limit_span;
    const bool is_pinned = pin != span.pins_end && pin->place == place;
    if (access.lane == Lane::pointer) value = is_pinned ? 0 : new_pointer(place, access.role);
    for (; pin != span.pins_end && pin->place < place + sizeof(Word); ++pin)
      reinterpret_cast<uint8_t*>(&value)[pin->place.offset - place.offset] = pin->value;
    Word old_marks = 0;
    std::memcpy(&old_marks, span.marks + offset, sizeof(Word));
    if (old_marks == 0) {
      std::memcpy(memory + offset, &value, sizeof(Word));
      std::memcpy(span.before + offset, &value, sizeof(Word));
      std::memcpy(span.marks + offset, &marks, sizeof(Word));
    }
    for (uint64_t byte = offset; old_marks != 0 && byte < offset + sizeof(Word); ++byte) {
      if (span.marks[byte] != 0) continue;
      memory[byte] = span.before[byte] = static_cast<char>(value >> 8 * (byte - offset));
      span.marks[byte] = static_cast<uint8_t>(Lane::i8);
    }
    work += 2;
    if ((access.role != Role::data || access.lane == Lane::pointer) && input_count < kMostInputs)
      inputs[input_count++] = {place, std::make_signed_t<Word>(value), access};
  }
}

template <class Word>
void touch_lanes(Span& span, uint64_t begin, uint64_t end, Access access) {
  if ((access.effects & kReads) != 0) draw<Word>(span, begin, end, access);
  if ((access.effects & kWrites) == 0) return;
  span.is_written = true;
  const Word marks = Word(~Word{0}) / 0xff * (static_cast<uint8_t>(access.lane) | kWritten) | kStartsLane;
  for (; begin + sizeof(Word) <= end; begin += sizeof(Word)) std::memcpy(span.marks + begin, &marks, sizeof(Word));
}

void touch_range(uint64_t address, uint64_t bytes, Access access) {
  if (bytes == 0 || !is_in_an_object(address)) return;
  const uint64_t index = (address - kFirstAddress) / kSpan, begin = address % kSpan, end = begin + bytes;
  if (index >= span_count || bytes > kSpan) end_call(End::bad_access);
  Span& span = spans[index];
  if (begin < span.begin || end > span.end) include(span, begin, end);
  span.alignment = std::max(span.alignment, uint64_t{1} << access.alignment_bits);
  if (bytes % bytes_of(access.lane) != 0) access.lane = Lane::i8;
  switch (bytes_of(access.lane)) {
    case 1: return touch_lanes<uint8_t>(span, begin, end, access);
    case 2: return touch_lanes<uint16_t>(span, begin, end, access);
    case 4: return touch_lanes<uint32_t>(span, begin, end, access);
    default: return touch_lanes<uint64_t>(span, begin, end, access);
  }
}

/// A compiler may widen an access to its alignment. A shifted object has no more, so that it ends at an unmapped page.
Extent extent_of(const Span& span) {
  const uint64_t margin = span.is_shifted ? 0 : kMargin, unit = std::max(span.alignment, margin / 2);
  const uint64_t begin = (span.begin - std::min(span.begin, margin)) / unit * unit;
  return {start_of(span) + begin, std::min(round_up(span.end + margin, unit), span.capacity) - begin};
}

void put_object(const Span& span) {
  const Extent extent = extent_of(span);
  const Object object{span.key,       start_of(span) + span.origin, start_of(span) + span.end, extent,
                      span.alignment, span.is_written ? 1U : 0U};
  put(&object, sizeof object);
  put(span.before + extent.address % kSpan, extent.size);
  if (!span.is_written) return;
  put(at(extent.address), extent.size);
  put(span.marks + extent.address % kSpan, extent.size);
}

void clear(const Span& span) {
  if (span.capacity == 0) return;
  const Extent extent = extent_of(span);
  std::memset(at(extent.address), kFiller, extent.size);
  std::memset(span.before + extent.address % kSpan, kFiller, extent.size);
  std::memset(span.marks + extent.address % kSpan, 0, extent.size);
}

/// Seed 1 moves every value up and seed 2 down, which adds up where chance would cancel.
void make_noise(uint64_t seed) {
  noise_random = Random(seed);
  for (float& number : float_noise)
    number = seed == 1 ? 1 : seed == 2 ? -1 : static_cast<float>(noise_random.between(-1000, 1000)) / 1000;
  for (uint64_t& bits : bit_noise) bits = noise_random.next();
}

}  // namespace

End explore(const Request& request, const char* rest) {
  plan = reinterpret_cast<const Exploration*>(rest);
  all_pins = reinterpret_cast<const Pin*>(plan + 1);
  all_shifts = all_pins + plan->pins;
  std::for_each_n(spans.begin(), span_count, clear);
  span_count = work = bytes_used = shared_span = shared_pointers = limit_span = input_count = 0;
  resize(rounds, 0, plan->blocks, 0);
  resize(tests, 0, plan->tests, 0);
  if (plan->noise_seed != 0) make_noise(plan->noise_seed);

  const End end = call_entry(request, open_object(kFrame));
  const Report report{work, input_count, end == End::returned ? span_count : 0};
  put(&report, sizeof report);
  for (uint64_t block = 0; block < plan->blocks; ++block) put(&rounds[block].most, 1);
  put(tests, plan->tests * sizeof(Test));
  put(inputs.data(), input_count * sizeof(Input));
  std::for_each_n(spans.begin(), report.objects, put_object);
  plan = nullptr;
  return end;
}

// A constructor of the module calls the hooks too, when there is no plan.
void on_touch(uint64_t address, uint64_t bytes, uint64_t packed, uint64_t mask) asm(CONVFUZZ_TOUCH);
void on_touch(uint64_t address, uint64_t bytes, uint64_t packed, uint64_t mask) {
  const auto access = std::bit_cast<Access>(packed);
  if (plan != nullptr && mask != 0 && bytes != 0) {
    if (address % (uint64_t{1} << access.alignment_bits) != 0) end_call(End::misaligned);
    const uint64_t lane = bytes_of(access.lane);
    if (mask == ~uint64_t{0}) touch_range(address, bytes, access);
    for (; mask != ~uint64_t{0} && mask != 0; mask &= mask - 1)
      touch_range(address + lane * std::countr_zero(mask), lane, access);
    work += access.effects == 0 ? 0 : (bytes / lane > 64 ? 64 + bytes / 64 : bytes / lane);
  }
  limit_span = 0;
}

void on_limit(uint64_t low, uint64_t span) asm(CONVFUZZ_LIMIT);
void on_limit(uint64_t low, uint64_t span) {
  limit_low = low;
  limit_span = span;
}

void on_block(uint64_t block, uint64_t weight, uint64_t arrival) asm(CONVFUZZ_BLOCK);
void on_block(uint64_t block, uint64_t weight, uint64_t arrival) {
  if (plan == nullptr) return;
  Rounds& own = rounds[block];
  own.now = arrival == kEntered ? 1 : own.now + 1;
  if (own.now > own.most && own.most < UINT8_MAX) ++own.most;
  if (arrival == kRoundUnbounded && own.now > plan->most_rounds) end_call(End::ran_away);
  if ((work += weight) > plan->most_work) end_call(End::too_much_work);
}

void on_test(uint64_t test, int64_t left, int64_t right, uint64_t outcome) asm(CONVFUZZ_TEST);
void on_test(uint64_t test, int64_t left, int64_t right, uint64_t outcome) {
  if (plan != nullptr) tests[test] = {left, right, tests[test].outcomes | 1U << (outcome & 1)};
}

void on_require(uint64_t holds) asm(CONVFUZZ_REQUIRE);
void on_require(uint64_t holds) {
  if (plan != nullptr && holds == 0) end_call(End::broke_promise);
}

const char* on_noise(uint64_t as_floats) asm(CONVFUZZ_NOISE);
const char* on_noise(uint64_t as_floats) {
  const void* table = as_floats != 0 ? static_cast<const void*>(float_noise.data()) : bit_noise.data();
  return static_cast<const char*>(table) + 8 * noise_random.below(kNoiseBytes / 4);
}

}  // namespace convfuzz::caller
