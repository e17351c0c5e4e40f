#pragma once
#include "generator/policy.hpp"

// The standard policy: how often each yes-or-no choice of a draw is made, in percent. The weights of steps, fields,
// fused operations and CPUs stand in their own tables. What a stored case means never depends on any of these.
namespace convfuzz::chance {

constexpr bool kOdd = true;

// Sources.
constexpr Chance kNearSeedInGate{50};
constexpr Chance kNearSeed{10};
constexpr Chance kCrossCases{40};
constexpr Chance kKeepCostlyTile{60};
constexpr Chance kTileFromCase{15};

// What the tiles of one batch have in common.
constexpr Chance kTilesAnyConfiguration{6, kOdd};
constexpr Chance kTilesOptStage{8};
constexpr Chance kTilesLowLevel{5};
constexpr Chance kTilesHalf{5};
constexpr Chance kTilesBfloat{2};
constexpr Chance kTilesScalable{45};
constexpr Chance kTilesKnowsVscale{60};
constexpr Chance kTilesLoop{10};
constexpr Chance kTilesInRegisters{35};
constexpr Chance kTilesForSize{5};
constexpr Chance kTilesStreamed{3};

// The outline of a tile.
constexpr Chance kScalarToVector{35};
constexpr Chance kScalarToVectorInPalette{10};
constexpr Chance kStoreAtBranch{50};
constexpr Chance kStoreOnTheWay{6};
constexpr Chance kShortenLongVector{60};
constexpr Chance kShortenByNarrowing{70};
constexpr Chance kAllFlags{30};
constexpr Chance kStartFromConstant{3};
constexpr Chance kBranchFromEarlier{12};

// Tiles' types, constants and masks.
constexpr Chance kFloatLanes{14};
constexpr Chance kSinglePrecision{75};
constexpr Chance kOddWidth{4, kOdd};
constexpr Chance kBitLanes{5};
constexpr Chance kOddLaneCount{22, kOdd};
constexpr Chance kFewOddLanes{75};
constexpr Chance kScalarType{4};
constexpr Chance kUsualFloat{70};
constexpr Chance kNegativeFloat{30};
constexpr Chance kUsualPower{60};
constexpr Chance kStepConstant{4};
constexpr Chance kDoublingSteps{30};
constexpr Chance kFreeMask{12};
constexpr Chance kSwappedMask{8};
constexpr Chance kSpoilMaskEntry{15};
constexpr Chance kUndefinedMaskEntry{40, kOdd};

// Tiles' operands, inputs and outputs.
constexpr Chance kAlignedPlace{70};
constexpr Chance kMaskFromBits{40};
constexpr Chance kMaskFromComparison{80};
constexpr Chance kMaskFromSignTest{60};
constexpr Chance kVolatileInput{40};
constexpr Chance kMaskToBits{40};
constexpr Chance kRelatedNumber{35};
constexpr Chance kOperandMadeAlike{18};
constexpr Chance kOperandUsedBefore{45};
constexpr Chance kOperandFitted{15};
constexpr Chance kOperandLatest{8};
constexpr Chance kOperandSplat{8};
constexpr Chance kOperandGrown{12};
constexpr Chance kOperandWidened{20};
constexpr Chance kFitByBitcast{70};
constexpr Chance kFlags{6};

// Tiles' single operations.
constexpr Chance kValueOnRight{50};
constexpr Chance kConstantOnRight{85};
constexpr Chance kMaskAsInteger{60};
constexpr Chance kVectorAsInteger{10};
constexpr Chance kConstantShift{78};
constexpr Chance kEdgeShift{45};
constexpr Chance kConstantLaneIndex{88};
constexpr Chance kEndLaneIndex{35};
constexpr Chance kMaskOfOwnComparison{45};
constexpr Chance kVariableDivisor{10};
constexpr Chance kFunnelInRange{70};
constexpr Chance kNotOrNegate{25};
constexpr Chance kBitwise{35};
constexpr Chance kByteSwap{35};
constexpr Chance kAbsolute{40};
constexpr Chance kPoisonAtEdge{15};
constexpr Chance kSelectOnOverflow{70};
constexpr Chance kMaskAsCondition{75};
constexpr Chance kSelectDerived{20};
constexpr Chance kScalarCondition{6};
constexpr Chance kCompareSelected{25};
constexpr Chance kNonNegativeExtension{8};
constexpr Chance kExactTruncation{8};
constexpr Chance kRoundToLong{15};
constexpr Chance kSaturatingConversion{45};
constexpr Chance kScalarForOneLane{85};
constexpr Chance kShuffleWithZero{25};
constexpr Chance kSplatScalar{45};
constexpr Chance kAnotherInsert{40};
constexpr Chance kInsertEarlier{35};
constexpr Chance kReassociatedReduction{60};
constexpr Chance kFloatSumReduction{85};
constexpr Chance kIntrinsicThatFits{80};

// Tiles' idioms.
constexpr Chance kSumByHalves{60};
constexpr Chance kAcrossNeighbours{70};
constexpr Chance kAcrossWidened{40};
constexpr Chance kAcrossBySum{70};
constexpr Chance kSameOnBothChannels{60};
constexpr Chance kWideConstant{20};
constexpr Chance kMixedSigns{20};
constexpr Chance kAbsoluteDifference{70};
constexpr Chance kWideResult{45};
constexpr Chance kUsualRescaling{70};
constexpr Chance kRoundedRescaling{40};
constexpr Chance kNarrowAgain{75};
constexpr Chance kSumOfWideResults{75};
constexpr Chance kSumOfTwoTerms{25};
constexpr Chance kTileByPartialReduce{25};
constexpr Chance kSumAcrossLanes{45};
constexpr Chance kClampFromSigned{60};
constexpr Chance kClampBySelect{25};
constexpr Chance kTruncateClamped{80};
constexpr Chance kPlainConstantArm{60};
constexpr Chance kSumOfBothArm{60};
constexpr Chance kCompareFirstTerm{75};
constexpr Chance kCompareSecondTerm{65};
constexpr Chance kLogicInChain{60};
constexpr Chance kLogicNot{20};
constexpr Chance kFieldsAreHalves{60};
constexpr Chance kLowFieldByMask{60};
constexpr Chance kHighFieldByShift{60};
constexpr Chance kSignedCount{25};
constexpr Chance kVaryCopy{45};
constexpr Chance kFreshInputInCopy{65};
constexpr Chance kJoinAgain{25};
constexpr Chance kJoinInOrder{80};
constexpr Chance kSumOfPixels{30};

// Tiles' accesses to memory.
constexpr Chance kReloadSameType{40};
constexpr Chance kReloadOneLane{30};
constexpr Chance kStoreBetween{35};
constexpr Chance kReloadSamePlace{40};
constexpr Chance kStoreSingleLanes{60};
constexpr Chance kStoreFromFirstLane{70};
constexpr Chance kStoreNarrowed{35};
constexpr Chance kStoreReversed{15};
constexpr Chance kStoreConstantPiece{10};
constexpr Chance kLoadWidened{30};
constexpr Chance kLoadReversed{15};
constexpr Chance kLoadToFirstLane{70};
constexpr Chance kLoadIntoZeros{70};
constexpr Chance kSkipPiece{10};
constexpr Chance kMultiplyPieces{60};
constexpr Chance kMaskedLoad{60};

// Mutants of tiles.
constexpr Chance kNearConstant{60};
constexpr Chance kOneLaneOfConstant{35};
constexpr Chance kSpliceWithOwnInputs{40};
constexpr Chance kRetypeLaneCount{55};
constexpr Chance kRetype{22};
constexpr Chance kRetypeNearFocus{40};  // Most of what a combine checks is about types.
constexpr Chance kOddWidthInMutant{35, kOdd};
constexpr Chance kSameCpuNearFocus{75};
constexpr Chance kSimplerNearFocus{15};

// Cases' schedules.
constexpr Chance kPartialReduce{30};
constexpr Chance kPartialReduceOfNaturalWidth{50};
constexpr Chance kPartialReduceOfUsualLanes{65};
constexpr Chance kGroupedSum{25};
constexpr Chance kGroupedProducts{22};
constexpr Chance kGroupsByReduce{30};
constexpr Chance kDotAlongChannels{80};
constexpr Chance kMicroWithOtherAxis{15};
constexpr Chance kMicroInBatches{50};
constexpr Chance kMicroWithNewChains{50};
constexpr Chance kSlpAlone{35};
constexpr Chance kShiftsForConstants{55};
constexpr Chance kTightSumOfBits{50};
constexpr Chance kReduceEachStep{70};
constexpr Chance kDotInstruction{8};
constexpr Chance kMicroUnrolled{75};
constexpr Chance kOptForScalarNest{80};
constexpr Chance kLanesAsScalars{10};
constexpr Chance kMicro{65};
constexpr Chance kBinaryAlongChannels{40};
constexpr Chance kRareVectorAxis{2};
constexpr Chance kWholeRegisters{20};
constexpr Chance kRegistersOfInputs{50};
constexpr Chance kScalable{40};
constexpr Chance kScalableOfUsualLanes{96};
constexpr Chance kHorizontalIntrinsic{55};
constexpr Chance kBytesForWords{40};
constexpr Chance kInstructionsOwnLanes{70};
constexpr Chance kTiled{22};
constexpr Chance kBlocked{15};
constexpr Chance kUnrolledWithConstants{80};
constexpr Chance kUnrolled{20};
constexpr Chance kAnyLoopOrder{8};
constexpr Chance kOuterLoopsSwapped{30};
constexpr Chance kInnerLoopsSwapped{30};
constexpr Chance kLowBudget{95};
constexpr Chance kRescheduleWithInstruction{20};

// Cases' workloads.
constexpr Chance kFloat32{58};
constexpr Chance kBfloat{40};
constexpr Chance kEarlyBfloat{10};
constexpr Chance kAnyShiftCount{30};
constexpr Chance kUsualMagnitude{75};
constexpr Chance kNegativeOperand{15};
constexpr Chance kShuffledLayout{60};
constexpr Chance kBlockedLayout{35};
constexpr Chance kStridedRows{8};
constexpr Chance kStridedColumns{25};
constexpr Chance kDilated{15};
constexpr Chance kPaddedRows{10};
constexpr Chance kPaddedColumns{35};
constexpr Chance kSmallPadding{85};
constexpr Chance kSameIntegerWeights{55};
constexpr Chance kSameFloatWeights{90};
constexpr Chance kSameFloatSums{55};
constexpr Chance kInputZeroPoint{15};
constexpr Chance kWeightZeroPoint{8};
constexpr Chance kFloatToFloat{60};
constexpr Chance kIntegerToFloat{15};
constexpr Chance kHalvedWidth{35};
constexpr Chance kKeptWidth{60};
constexpr Chance kFittingShift{70};
constexpr Chance kChainBefore{20};
constexpr Chance kBias{15};
constexpr Chance kRemainder{30};
constexpr Chance kDirect{90};
constexpr Chance kOneChannelAGroup{85};
constexpr Chance kLargerBatch{70};
constexpr Chance kChannelShuffle{6};
constexpr Chance kBlockedChannels{35};
constexpr Chance kScalarChannelsLast{50};
constexpr Chance kInputChannelsLast{20};
constexpr Chance kOutputChannelsLast{30};
constexpr Chance kAnyLayout{7};

// Mutants of cases.
constexpr Chance kMutateChainAfter{85};
constexpr Chance kAnotherMutation{65};
constexpr Chance kCrossSchedule{40};
constexpr Chance kCrossChains{50};
constexpr Chance kCrossConfiguration{30};

// Whole functions.
constexpr Chance kFormulaBranches{12};
constexpr Chance kFormulaWithFlags{25};
constexpr Chance kFloatElement{22};
constexpr Chance kTailFolding{35};
constexpr Chance kDistributedLoop{4};
constexpr Chance kRestrictedArrays{62};
constexpr Chance kDereferenceableArrays{30};
constexpr Chance kFastMathKernel{40};
constexpr Chance kOverlappingArray{40};
constexpr Chance kAlignedArray{25};
constexpr Chance kKernelKnowsVscale{30};
constexpr Chance kMutantByChoices{65};
constexpr Chance kSamePipelineNearFocus{50};
constexpr Chance kMutantGetsHint{80};
constexpr Chance kConstantInMutant{15};
constexpr Chance kMutateSkeleton{15};
constexpr Chance kLowLevelForFunctions{20};
constexpr Chance kExtremeByIntrinsic{65};
constexpr Chance kWholeFunctionOfUser{75};

// Loops.
constexpr Chance kArrayUsedAgain{35};
constexpr Chance kStridedArray{16};
constexpr Chance kGroupWithGaps{25};
constexpr Chance kLoopWithHint{40};
constexpr Chance kKnownTripCount{24};
constexpr Chance kTinyTripCount{6};
constexpr Chance kTripCountIsMultiple{6};
constexpr Chance kWrappingInduction{3};
constexpr Chance kNarrowInduction{7};
constexpr Chance kSignedInduction{60};
constexpr Chance kCountDown{12};
constexpr Chance kInclusiveEnd{7};
constexpr Chance kLongStep{9};
constexpr Chance kLateStart{14};
constexpr Chance kAxisOfUnknownSize{20};
constexpr Chance kWindowPools{30};
constexpr Chance kWindowIsPadded{30};
constexpr Chance kWideFloatSum{15};
constexpr Chance kSignedCountInLoop{25};
constexpr Chance kTermInTwoStages{35};
constexpr Chance kConstantFactor{20};
constexpr Chance kMixedSignsInLoop{20};
constexpr Chance kTermKeepsSign{75};
constexpr Chance kSumFromZero{40};
constexpr Chance kMixedFold{25};
constexpr Chance kFusedFold{25};
constexpr Chance kTermUnderCondition{8};
constexpr Chance kFoldWithoutWrap{25};
constexpr Chance kSumSubtracted{5};
constexpr Chance kFoldUnderCondition{9};
constexpr Chance kMaskedSum{6};
constexpr Chance kRunningValueStored{9};
constexpr Chance kRunningValueInOnePlace{70};
constexpr Chance kLayerNest{7};
constexpr Chance kSoftmaxNest{15};
constexpr Chance kPlainLoop{40};
constexpr Chance kPlainLoopReduces{70};
constexpr Chance kPlainLeafIsLoaded{90};
constexpr Chance kNestedLoops{16};
constexpr Chance kSecondLoop{5};
constexpr Chance kUsualElement{70};
constexpr Chance kCarriedValueIsResult{30};
constexpr Chance kConditionOnExpression{20};
constexpr Chance kStoreAsUsual{30};
constexpr Chance kLeafIsGroup{60};
constexpr Chance kFieldsDiffer{25};
constexpr Chance kElseInLoop{35};
constexpr Chance kStatementBeforeInnerLoop{30};
constexpr Chance kSumStartsAnew{75};
constexpr Chance kSumOfAnyWidth{40};
constexpr Chance kEndIsWider{15};
constexpr Chance kInductionUsedAfter{14};

// Loops over vectors.
constexpr Chance kVectorLoop{14};
constexpr Chance kVectorLoopSums{65};
constexpr Chance kVectorLoopStoresToo{15};
constexpr Chance kVectorLeafAgain{30};
constexpr Chance kChannelsCross{25};
constexpr Chance kChannelsDiffer{25};
constexpr Chance kVectorSumReduced{50};

// Unrolled lanes.
constexpr Chance kLaneUsedAlone{22};
constexpr Chance kLanesUsedTwice{12};
constexpr Chance kLanesReduced{30};
constexpr Chance kLanesInserted{15};
constexpr Chance kLanesShareArray{30};
constexpr Chance kStridedLanes{10};
constexpr Chance kLanesStridedByParameter{3};
constexpr Chance kLoadsOutOfOrder{22};
constexpr Chance kEarlierLanesOutOfOrder{40};
constexpr Chance kExtractsOutOfOrder{50};
constexpr Chance kOneLaneFedOtherwise{12};
constexpr Chance kEachLaneDiffers{30};
constexpr Chance kLanesStoredAsOther{25};
constexpr Chance kLanesStoredInPlace{20};
constexpr Chance kStoresOutOfOrder{15};
constexpr Chance kInsertsOutOfOrder{30};
constexpr Chance kTermsConverted{35};
constexpr Chance kTermRepeated{30};
constexpr Chance kReducedAsTree{30};
constexpr Chance kReducedWithoutWrap{20};

// Scalar code.
constexpr Chance kVectorInCall{25};
constexpr Chance kConstantArgument{15};
constexpr Chance kTailCall{30};
constexpr Chance kIndexFromHighBits{30};
constexpr Chance kNegativeIndex{25};
constexpr Chance kByteAsIndex{15};
constexpr Chance kIndexStaysNarrow{30};
constexpr Chance kBitField{12, kOdd};
constexpr Chance kAnotherAccess{45};
constexpr Chance kIndexedAccess{30};
constexpr Chance kPiecesReversed{35};
constexpr Chance kPieceMisplaced{25};
constexpr Chance kAccessBetweenPieces{8};
constexpr Chance kSignedPiece{10};
constexpr Chance kVariableLane{70};
constexpr Chance kCompareAndExchange{25};
constexpr Chance kAtomicResultUnused{20};
constexpr Chance kWideScalar{3};
constexpr Chance kLeafIsEarlier{50};
constexpr Chance kLeafIsLoaded{35};
constexpr Chance kComparedWithConstant{60};
constexpr Chance kJoinedConditions{28};
constexpr Chance kValueIsResult{65};
constexpr Chance kArmComputes{70};
constexpr Chance kSwitchOfConstants{55};
constexpr Chance kScalarLoopBreaks{30};
constexpr Chance kCrowdOfVectors{35};

// Around a target intrinsic.
constexpr Chance kIntrinsicPartlyUsed{40};
constexpr Chance kIntrinsicThroughOpt{55};

}  // namespace convfuzz::chance
