# The descriptions of the catalogue's operators.
Gradient of {0}.: "{0}的梯度。"
Sum.: 求和。
Difference.: 求差。
Product.: 求积。
Quotient; integers truncate.: 求商；整数向零取整。
Negation.: 取相反数。
Absolute value.: 取绝对值。
"-1, 0 or 1.": 取符号：-1、0或1。
Square.: 求平方。
Reciprocal.: 求倒数。
Square root.: 求平方根。
Reciprocal square root.: 求平方根的倒数。
Power.: 求幂。
Hypotenuse.: 求直角三角形的斜边长。
The larger of two.: 取两者中较大的。
The smaller of two.: 取两者中较小的。
Quotient rounded down.: 求商并向下取整。
Remainder with the divisor's sign.: 求余数，符号与除数相同。
Remainder with the dividend's sign.: 求余数，符号与被除数相同。
Squared difference.: 求差的平方。
Quotient, or 0 where the divisor is 0.: 求商；除数为0时得0。
Linear interpolation.: 线性插值。
x1 plus a scaled product.: x1加上缩放后的积。
x1 plus a scaled quotient.: x1加上缩放后的商。
x1 plus a multiple of x2.: x1加上x2的倍数。
x1 kept between x2 and x3.: 把x1限制在x2与x3之间。
Step function; x2 is its value at 0.: 阶跃函数；x2是它在0处的值。
x1 where the condition holds and x2 elsewhere.: 条件成立处取x1，其余取x2。
Sum of a list of tensors.: 对张量列表求和。
Conversion to fp32.: 转换为fp32。
Zeros in the input's shape.: 生成与输入同shape的全0张量。
Ones in the input's shape.: 生成与输入同shape的全1张量。
Rounds down.: 向下取整。
Rounds up.: 向上取整。
Rounds to nearest, ties to even.: 就近取整，居中时取偶数。
Rounds toward zero.: 向零取整。
Fractional part.: 取小数部分。
Exponential.: 指数函数。
exp(x) - 1.: 计算exp(x) - 1。
Natural logarithm.: 自然对数。
log(1 + x).: 计算log(1 + x)。
Base-2 logarithm.: 以2为底的对数。
Base-10 logarithm.: 以10为底的对数。
x1 * log(x2), or 0 where x1 is 0.: 计算x1 * log(x2)；x1为0时得0。
log(exp(x1) + exp(x2)).: 计算log(exp(x1) + exp(x2))。
Sine.: 正弦。
Cosine.: 余弦。
Tangent.: 正切。
Inverse sine.: 反正弦。
Inverse cosine.: 反余弦。
Inverse tangent.: 反正切。
The angle of the point (x2, x1).: 求点(x2, x1)的辐角。
Hyperbolic sine.: 双曲正弦。
Hyperbolic cosine.: 双曲余弦。
Hyperbolic tangent.: 双曲正切。
Inverse hyperbolic sine.: 反双曲正弦。
Inverse hyperbolic cosine.: 反双曲余弦。
Inverse hyperbolic tangent.: 反双曲正切。
Error function.: 误差函数。
Complementary error function.: 余误差函数。
Inverse error function.: 逆误差函数。
Equality.: 判断是否相等。
Inequality.: 判断是否不等。
Less than.: 判断是否小于。
Less than or equal.: 判断是否小于等于。
Greater than.: 判断是否大于。
Greater than or equal.: 判断是否大于等于。
Whether it is NaN.: 判断是否为NaN。
Whether it is infinite.: 判断是否为无穷。
Whether it is finite.: 判断是否有限。
Whether x1 is within a tolerance of x2.: 判断x1是否在x2的容差之内。
Both.: 逻辑与。
Either.: 逻辑或。
Exactly one.: 逻辑异或。
Negation of a truth value.: 逻辑非。
Bitwise and.: 按位与。
Bitwise or.: 按位或。
Bitwise exclusive or.: 按位异或。
Bitwise complement.: 按位取反。
Shifts left.: 左移。
Shifts right, keeping the sign.: 算术右移。
Rectified linear unit.: 线性整流函数。
ReLU capped at 6.: 上限为6的ReLU。
ReLU with a slope below zero.: 负半轴带斜率的ReLU。
ReLU whose slope is a tensor.: 斜率为张量的ReLU。
Exponential linear unit.: 指数线性单元。
Scaled ELU.: 带缩放的ELU。
Continuously differentiable ELU.: 连续可微的ELU。
Gaussian error linear unit, in its erf form.: 高斯误差线性单元（erf形式）。
GELU's sigmoid approximation.: GELU的sigmoid近似。
Logistic function.: Logistic函数。
Logarithm of the logistic function.: Logistic函数的对数。
Sigmoid linear unit.: Sigmoid线性单元。
Mish.: Mish激活函数。
log(1 + exp(x)).: 计算log(1 + exp(x))。
Softsign.: Softsign激活函数。
Shrinks toward zero.: 向零收缩。
Zero near zero.: 把零附近的值置为0。
Piecewise linear sigmoid.: 分段线性的sigmoid。
Piecewise SiLU.: 分段的SiLU。
Clips to a range.: 截断到给定范围。
Replaces values up to a threshold.: 替换不超过阈值的值。
Sum over axes.: 沿指定的轴求和。
Mean over axes.: 沿指定的轴求平均值。
Maximum over axes.: 沿指定的轴求最大值。
Minimum over axes.: 沿指定的轴求最小值。
Product over axes.: 沿指定的轴求积。
log(sum(exp(x))) over axes.: 沿指定的轴计算log(sum(exp(x)))。
Index of the first maximum.: 求第一个最大值的索引。
Index of the first minimum.: 求第一个最小值的索引。
Softmax.: Softmax函数。
Logarithm of softmax.: Softmax的对数。
Root mean square normalisation over the last axis.: 沿最后一维做均方根归一化。
Layer normalisation over the last axis.: 沿最后一维做层归一化。
Half the sum of squares.: 求平方和的一半。
Squared error.: 平方误差。
Absolute error.: 绝对误差。

# Tensors and attributes
"The input tensor.": "输入张量。"
"The first operand.": "第一个操作数。"
"The second operand.": "第二个操作数。"
"Chooses between the other two inputs.": "用于在另外两个输入之间选择的条件。"
"The scale, one value for each position along the last axis.": "缩放系数，最后一个轴的每个位置一个值。"
"The shift, one value for each position along the last axis.": "偏移量，最后一个轴的每个位置一个值。"
"The factor, a tensor of one element.": "系数，只含一个元素的张量。"
"The result, element by element.": "逐元素的计算结果。"
"The mean of each row.": "每一行的均值。"
"The reciprocal of each row's standard deviation.": "每一行标准差的倒数。"
"The gradient of the forward output.": "正向输出的梯度。"
"The forward operator's input.": "正向算子的输入。"
"The forward operator's output.": "正向算子的输出。"
"The gradient of the forward input.": "正向输入的梯度。"
"The scale of the negative part.": "负半轴的缩放系数。"
"The relative tolerance.": "相对容差。"
"The absolute tolerance.": "绝对容差。"
"Whether two NaNs count as close.": "两个NaN是否视为接近。"
"The slope below zero.": "负半轴的斜率。"
"Half the width of the band that becomes zero.": "置零区间宽度的一半。"
"The lower bound.": "下界。"
"The upper bound.": "上界。"
"Values up to this are replaced.": "不大于该值的元素会被替换。"
"What replaces them.": "用于替换的值。"
"The axes to reduce. An empty list means all.": "要归约的轴，空列表表示所有轴。"
"Whether the reduced axes stay, with size 1.": "是否以长度1保留被归约的轴。"
"The axis to work along.": "沿该轴计算。"
"Added under the root, so that nothing is divided by zero.": "加在根号内的小量，防止除以零。"
"How the errors are combined: not at all, by their mean or by their sum.": "误差的归约方式：不归约、取均值或求和。"
"The dividend.": "被除数。"
"The divisor.": "除数。"
"The minuend.": "被减数。"
"The subtrahend.": "减数。"
"The base.": "底数。"
"The exponent.": "指数。"
"The start.": "起点。"
"The end.": "终点。"
"The weight: 0 gives the start, and 1 the end.": "权重：0对应起点，1对应终点。"
"The tensor that is added to.": "被加的张量。"
"The first factor.": "第一个乘数。"
"The second factor.": "第二个乘数。"
"The tensor that is scaled.": "被缩放的张量。"
"The factor.": "系数。"
"The result where the input is 0.": "输入为0处的结果。"
"Taken where the condition holds.": "条件成立处取该张量的值。"
"Taken elsewhere.": "条件不成立处取该张量的值。"
"The tensors to add, all of one shape.": "待相加的张量列表，shape均相同。"
"Only its shape is used.": "只使用其shape。"
"The argument of the logarithm.": "对数的真数。"
"The vertical coordinate.": "纵坐标。"
"The horizontal coordinate.": "横坐标。"
"The angle, in radians.": "角度，单位为弧度。"
"The values to shift.": "待移位的值。"
"By how many bits.": "移动的位数。"
"True where the test holds.": "判断成立处为true。"
"The values to test.": "待比较的值。"
"The reference, which scales the relative tolerance.": "参考值，相对容差按它缩放。"
"The result of the reduction.": "归约的结果。"
"The indices that were found.": "找到的下标。"
"The probabilities, which sum to 1 along the axis.": "概率，沿该轴的和为1。"
"The logarithms of the probabilities.": "概率的对数。"
"The normalised tensor.": "归一化后的张量。"
"The loss.": "损失值。"
"The prediction.": "预测值。"
"The target.": "目标值。"
