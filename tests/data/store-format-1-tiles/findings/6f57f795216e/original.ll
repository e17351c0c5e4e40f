; RUN: llc -mtriple=x86_64-linux-gnu -mcpu=btver2 -O3 < %s
define void @conv2d(i8* noalias %input, i8* noalias %weights, i8* noalias %after0, i8* noalias %output) noinline nounwind {
  %t0 = getelementptr i8, i8* %input, i64 -1
  %t1 = bitcast i8* %t0 to <8 x i8>*
  %t2 = load <8 x i8>, <8 x i8>* %t1, align 1
  %t3 = bitcast i8 -2 to <8 x i1>
  %t4 = select <8 x i1> %t3, <8 x i8> %t2, <8 x i8> zeroinitializer
  %t5 = bitcast i8* %weights to i16*
  %t6 = bitcast i16* %t5 to <8 x i16>*
  %t7 = load <8 x i16>, <8 x i16>* %t6, align 2
  %t8 = zext <8 x i8> %t4 to <8 x i16>
  %t9 = mul <8 x i16> %t8, %t7
  %t10 = call <4 x i16> @llvm.experimental.vector.partial.reduce.add.v4i16.v8i16(<4 x i16> zeroinitializer, <8 x i16> %t9)
  %t11 = getelementptr inbounds i8, i8* %input, i64 7
  %t12 = bitcast i8* %t11 to <8 x i8>*
  %t13 = load <8 x i8>, <8 x i8>* %t12, align 1
  %t14 = bitcast i8 63 to <8 x i1>
  %t15 = call <8 x i8> @llvm.experimental.vector.compress.v8i8(<8 x i8> %t13, <8 x i1> %t14, <8 x i8> zeroinitializer)
  %t16 = getelementptr inbounds i16, i16* %t5, i64 8
  %t17 = bitcast i16* %t16 to <8 x i16>*
  %t18 = load <8 x i16>, <8 x i16>* %t17, align 2
  %t19 = zext <8 x i8> %t15 to <8 x i16>
  %t20 = mul <8 x i16> %t19, %t18
  %t21 = call <4 x i16> @llvm.experimental.vector.partial.reduce.add.v4i16.v8i16(<4 x i16> %t10, <8 x i16> %t20)
  %t22 = shufflevector <4 x i16> %t21, <4 x i16> undef, <2 x i32> <i32 0, i32 1>
  %t23 = shufflevector <4 x i16> %t21, <4 x i16> undef, <2 x i32> <i32 2, i32 3>
  %t24 = add <2 x i16> %t22, %t23
  %t25 = shufflevector <2 x i16> %t24, <2 x i16> undef, <1 x i32> zeroinitializer
  %t26 = shufflevector <2 x i16> %t24, <2 x i16> undef, <1 x i32> <i32 1>
  %t27 = add <1 x i16> %t25, %t26
  %t28 = extractelement <1 x i16> %t27, i32 0
  %t29 = bitcast i8* %after0 to float*
  %t30 = load float, float* %t29, align 4
  %t31 = sitofp i16 %t28 to float
  %t32 = fmul float %t31, 0x3FCB000000000000
  %t33 = fmul float %t32, %t30
  %t34 = bitcast i8* %output to float*
  store float %t33, float* %t34, align 4
  ret void
}
declare <4 x i16> @llvm.experimental.vector.partial.reduce.add.v4i16.v8i16(<4 x i16>, <8 x i16>)
declare <8 x i8> @llvm.experimental.vector.compress.v8i8(<8 x i8>, <8 x i1>, <8 x i8>)
