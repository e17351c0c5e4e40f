; RUN: llc -mtriple=x86_64-linux-gnu -mcpu=btver2 -O3 < %s
define void @conv2d(i8* noalias %input, i8* noalias %weights, i8* noalias %output) noinline nounwind {
entry:
  br label %loop0
loop0:
  %t2 = phi i64 [ 0, %entry ], [ %t16, %loop0 ]
  %t3 = getelementptr inbounds i8, i8* %input, i64 %t2
  %t4 = bitcast i8* %t3 to <2 x i8>*
  %t5 = load <2 x i8>, <2 x i8>* %t4, align 1
  %t6 = bitcast i8* %weights to <2 x i8>*
  %t7 = load <2 x i8>, <2 x i8>* %t6, align 1
  %t8 = zext <2 x i8> %t5 to <2 x i32>
  %t9 = sext <2 x i8> %t7 to <2 x i32>
  %t10 = mul <2 x i32> %t8, %t9
  %t11 = call <1 x i32> @llvm.experimental.vector.partial.reduce.add.v1i32.v2i32(<1 x i32> zeroinitializer, <2 x i32> %t10)
  %t12 = extractelement <1 x i32> %t11, i32 0
  %t13 = bitcast i8* %output to i32*
  %t14 = getelementptr inbounds i32, i32* %t13, i64 %t2
  store i32 %t12, i32* %t14, align 4
  %t16 = add nuw nsw i64 %t2, 1
  %t17 = icmp ult i64 %t16, 4
  br i1 %t17, label %loop0, label %done0
done0:
  ret void
}
declare <1 x i32> @llvm.experimental.vector.partial.reduce.add.v1i32.v2i32(<1 x i32>, <2 x i32>)
