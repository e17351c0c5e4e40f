#pragma once

// How often each choice of a draw is made, in percent. Those of single fields, fused operations and CPUs stand in
// their own tables.
namespace convfuzz::gen::chance {

// Schedules.
constexpr int kPartialReduce = 30;
constexpr int kPartialReduceOfNaturalWidth = 50;
constexpr int kPartialReduceOfUsualLanes = 65;
constexpr int kGroupedSum = 25;
constexpr int kGroupedProducts = 22;
constexpr int kGroupsByReduce = 30;
constexpr int kDotAlongChannels = 80;
constexpr int kMicroWithOtherAxis = 15;
constexpr int kMicroInBatches = 50;
constexpr int kMicroWithNewChains = 50;
constexpr int kSlpAlone = 35;
constexpr int kShiftsForConstants = 55;
constexpr int kTightSumOfBits = 50;
constexpr int kReduceEachStep = 70;
constexpr int kDotInstruction = 8;
constexpr int kMicroUnrolled = 75;
constexpr int kOptForScalarNest = 80;
constexpr int kLanesAsScalars = 10;
constexpr int kMicro = 65;
constexpr int kBinaryAlongChannels = 40;
constexpr int kRareVectorAxis = 2;
constexpr int kWholeRegisters = 20;
constexpr int kRegistersOfInputs = 50;
constexpr int kScalable = 40;
constexpr int kScalableOfUsualLanes = 96;
constexpr int kHorizontalIntrinsic = 55;
constexpr int kBytesForWords = 40;
constexpr int kInstructionsOwnLanes = 70;
constexpr int kTiled = 22;
constexpr int kBlocked = 15;
constexpr int kUnrolledWithConstants = 80;
constexpr int kUnrolled = 20;
constexpr int kAnyLoopOrder = 8;
constexpr int kOuterLoopsSwapped = 30;
constexpr int kInnerLoopsSwapped = 30;
constexpr int kLowBudget = 95;
constexpr int kRescheduleWithInstruction = 20;

// Workloads.
constexpr int kFloat32 = 58;
constexpr int kBfloat = 40;
constexpr int kEarlyBfloat = 10;
constexpr int kAnyShiftCount = 30;
constexpr int kUsualMagnitude = 75;
constexpr int kNegativeOperand = 15;
constexpr int kShuffledLayout = 60;
constexpr int kBlockedLayout = 35;
constexpr int kStridedRows = 8;
constexpr int kStridedColumns = 25;
constexpr int kDilated = 15;
constexpr int kPaddedRows = 10;
constexpr int kPaddedColumns = 35;
constexpr int kSmallPadding = 85;
constexpr int kSameIntegerWeights = 55;
constexpr int kSameFloatWeights = 90;
constexpr int kSameFloatSums = 55;
constexpr int kInputZeroPoint = 15;
constexpr int kWeightZeroPoint = 8;
constexpr int kFloatToFloat = 60;
constexpr int kIntegerToFloat = 15;
constexpr int kHalvedWidth = 35;
constexpr int kKeptWidth = 60;
constexpr int kFittingShift = 70;
constexpr int kChainBefore = 20;
constexpr int kBias = 15;
constexpr int kRemainder = 30;
constexpr int kDirect = 90;
constexpr int kOneChannelAGroup = 85;
constexpr int kLargerBatch = 70;
constexpr int kChannelShuffle = 6;
constexpr int kBlockedChannels = 35;
constexpr int kScalarChannelsLast = 50;
constexpr int kInputChannelsLast = 20;
constexpr int kOutputChannelsLast = 30;
constexpr int kAnyLayout = 7;

// Mutants.
constexpr int kMutateChainAfter = 85;
constexpr int kAnotherMutation = 65;
constexpr int kCrossSchedule = 40;
constexpr int kCrossChains = 50;
constexpr int kCrossConfiguration = 30;

}  // namespace convfuzz::gen::chance
